//! Models from pieces of a table, beside one fit of the whole with the same cuts.

use rand_chacha::rand_core::{RngCore, SeedableRng};

use crate::sandbox::{Sandbox, assert_close, assert_mentions, number, rows};

const HEADER: &str = "size,depth,soil,weight,class\n";

/// The last rows bring a category and a class that sort first. Some rows have a gap, or no class.
fn lines(count: usize) -> Vec<String> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let line = |row: usize| {
        let mut uniform = || f64::from(random.next_u32() % 10_000) / 10_000.0;
        let class = usize::from(uniform() < 0.4);
        let mut bell = || uniform() + uniform() + uniform() + 0.5 * class as f64;
        let size = format!("{:.4}", bell());
        let depth = format!("{:.4}", bell());
        let soil = if row + 2 == count { "ash" } else { ["clay", "loam", "peat", "sand"][(bell() * 3.0) as usize % 4] };
        let class = if row + 1 == count { "bare" } else { ["fir", "oak", "?"][if row % 500 == 7 { 2 } else { class }] };
        format!(
            "{size},{},{soil},{},{class}\n",
            if row.is_multiple_of(11) { "?" } else { &depth },
            (row % 4) as f64 * 0.3
        )
    };
    (0..count).map(line).collect()
}

fn table(count: usize) -> Sandbox {
    let sandbox = Sandbox::new();
    let lines = lines(count);
    sandbox.write("all.csv", HEADER.to_owned() + &lines.concat());
    for (name, piece) in ["a", "b", "c"].iter().zip(lines.chunks(count.div_ceil(3))) {
        sandbox.write(&format!("{name}.csv"), HEADER.to_owned() + &piece.concat());
    }
    sandbox
}

fn assert_same_answers(sandbox: &Sandbox, models: [&str; 2]) {
    let [found, expected] = models.map(|model| rows(&sandbox.run(&format!("predict {model} all.csv"))));
    for (found, expected) in found.iter().zip(&expected) {
        assert_eq!(found["predicted"], expected["predicted"]);
        ["p_bare", "p_fir", "p_oak"].iter().for_each(|p| assert_close(number(found, p), number(expected, p), 1e-12));
    }
}

#[test]
fn merged_pieces_are_the_whole() {
    let sandbox = table(600);
    for options in [
        "--discretizer manual:cuts=1.2/1.9 --ignore weight",
        "--discretizer manual:cuts=1.5 --weight weight --classifier naive-bayes:missing=value",
        "--discretizer none --ignore weight",
        "--discretizer none --column size=manual:cuts=2 --weight weight",
        "--classifier majority --discretizer none",
    ] {
        ["a", "b", "c", "all"]
            .iter()
            .for_each(|name| _ = sandbox.run(&format!("train {name}.csv --model {name}.json {options}")));
        sandbox.run("merge a.json b.json c.json --model sum.json");
        assert_same_answers(&sandbox, ["sum.json", "all.json"]);
    }
}

#[test]
fn models_that_do_not_add_up_are_refused() {
    let sandbox = table(600);
    sandbox.run("train a.csv --model a.json --discretizer equal-width");
    for (options, cause) in [
        ("--discretizer equal-width", "other bins for column \"size\""),
        ("--ignore size", "column 1 is \"size\" in one, and \"depth\" in the other"),
        ("--categorical weight", "holds numbers in one, and categories in the other"),
        ("--classifier tan", "are sums of counts"),
        ("--classifier weighted-naive-bayes", "weights were fitted on all its rows"),
    ] {
        sandbox.run(&format!("train b.csv --model b.json {options}"));
        sandbox.refuses("merge a.json b.json --model sum.json", &["b.json", cause]);
    }
    sandbox.refuses("merge a.json ./a.json --model sum.json", &["named twice"]);
    assert!(!sandbox.path("sum.json").exists());
}

#[test]
fn a_stream_counts_every_row_in_the_bins_that_it_states() {
    let sandbox = table(3000);
    for options in
        ["--ignore weight", "--weight weight", "--discretizer optimal --special size=1.5", "--discretizer none"]
    {
        let (printed, said) =
            sandbox.expect(0, &format!("train all.csv --model stream.json --sample-rows 300 {options}"));
        assert_mentions(&printed, &["a stream of 3,000 rows", "with seed 1", "bare"]);
        assert_mentions(&said, &["left out 6 rows without a class"]);
        let mut options = options.to_owned();
        if !options.contains("none") {
            let saved = bench_study::SavedModel::read(&sandbox.path("stream.json").into()).unwrap();
            bench_study::BinsFile::save(saved.model(), &sandbox.path("bins.toml")).unwrap();
            options = options.replace("--discretizer optimal --special size=1.5", "") + " --bins bins.toml";
        }
        sandbox.run(&format!("train all.csv --model whole.json {options}"));
        assert_same_answers(&sandbox, ["stream.json", "whole.json"]);
    }
}

#[test]
fn a_stream_of_mdlp_is_as_good_as_the_fit_in_memory() {
    let sandbox = table(40_000);
    let loss = |options: &str| {
        sandbox.run(&format!("train all.csv --model model.json --ignore weight {options}"));
        sandbox.json("evaluate model.json a.csv")["log_loss"].as_f64().unwrap()
    };
    assert_close(loss("--sample-rows 400") / loss("--in-memory"), 1.0, 0.005);
    assert_eq!(loss("--stream"), loss(""));
}

#[test]
fn a_stream_keeps_the_decision_and_refuses_what_needs_every_row() {
    let sandbox = table(900);
    let decided = "--discretizer none --positive oak --threshold 0.2 --class-share oak=0.1";
    sandbox.run(&format!("train all.csv --model stream.json --sample-rows 50 {decided}"));
    sandbox.run(&format!("train all.csv --model whole.json {decided}"));
    assert_same_answers(&sandbox, ["stream.json", "whole.json"]);
    assert!(!sandbox.expect(0, "drift stream.json all.csv").1.contains("no training counts"));
    for options in ["--classifier tan", "--threshold f1", "--tune --discretizer mdlp|caim"] {
        sandbox.refuses(&format!("train all.csv --model no.json --stream {options}"), &["cannot be streamed"]);
    }
    sandbox.refuses("train - --model no.json --stream", &["more than once"]);
}

#[test]
fn a_column_too_large_to_merge_is_refused_at_once() {
    let sandbox = Sandbox::new();
    let lines: String = (0..250_000).map(|row| format!("{row}.5,c{}\n", row % 1000)).collect();
    sandbox.write("wide.csv", "x,class\n".to_owned() + &lines);
    sandbox.refuses("train wide.csv --model no.json --discretizer chi2", &["column \"x\"", "round its values"]);
}

#[test]
fn one_value_in_two_types_is_refused() {
    let sandbox = Sandbox::new();
    for (name, one) in [("a", "1"), ("b", "1.0")] {
        sandbox.write(&format!("{name}.csv"), format!("code,class\n{one},x\n{one},y\n"));
        sandbox.run(&format!("train {name}.csv --model {name}.json --categorical code"));
    }
    sandbox.refuses("merge a.json b.json --model sum.json", &["\"code\"", "in two ways, \"1\" and \"1.0\""]);
}

#[test]
fn a_stream_says_what_its_sample_missed() {
    let sandbox = Sandbox::new();
    let with_last = |last: &str| {
        let lines: String = (0..2000).map(|row| format!("{},,ok\n", row % 7)).collect();
        sandbox.write("t.csv", format!("size,remark,class\n{lines}{last}\n"));
    };
    let train = "train t.csv --model m.json --sample-rows 10";
    with_last("3,,OK");
    let said = sandbox.expect(0, train).1;
    assert_mentions(&said, &["the sample has only one of the classes", "differ only in letter case"]);
    assert!(!said.contains("nothing to learn"), "{said}");
    sandbox.refuses(&format!("{train} --positive OK"), &["Only a sample of 10 rows"]);
    with_last("3,late,ok");
    sandbox.refuses(train, &["t.csv:2002", "set its type", "--categorical"]);
}

#[test]
fn boosted_models_are_streamed_in_bags_whatever_the_threads() {
    let sandbox = table(6000);
    let fresh: Vec<String> = lines(9000).split_off(6000).into_iter().filter(|line| !line.contains("bare")).collect();
    sandbox.write("fresh.csv", HEADER.to_owned() + &fresh.concat());
    for classifier in ["auto --weight weight", "additive:pairs=2 --ignore weight"] {
        let train = |flags: &str| sandbox.expect(0, &format!("train all.csv --classifier {classifier} {flags}"));
        train("--model whole.json");
        let (told, warned) = train("--sample-rows 1500 --model one.json --threads 1");
        assert_mentions(&told, &["the mean of 4 bags, which hold all of them"]);
        assert_eq!(
            warned.contains("left out the rows of the class \"bare\""),
            !sandbox.read("one.json").contains("bare")
        );
        train("--sample-rows 1500 --model two.json --threads 2");
        assert_eq!(sandbox.read("one.json"), sandbox.read("two.json"));
        let loss =
            |model: &str| sandbox.json(&format!("evaluate {model}.json fresh.csv"))["log_loss"].as_f64().unwrap();
        assert_close(loss("one") / loss("whole"), 1.0, 0.02);
        ["whole", "one", "two"]
            .iter()
            .for_each(|name| std::fs::remove_file(sandbox.path(&format!("{name}.json"))).unwrap());
    }
}
