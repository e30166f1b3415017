//! Bin tables, special values, the bins file and weights of evidence. Expected values are counted by hand.

use serde_json::json;

use crate::sandbox::{Sandbox, assert_close, assert_mentions, fixture, number, rows};

const CUT: &str = "--discretizer manual:cuts=2.5 --special x=-999";

/// 8 bad rows and 12 good ones. Bad and good by x: 1 has 1 and 6, 4 has 3 and 2, -999 has 3 and 1, a gap 1 and 3.
fn loans() -> Sandbox {
    let cells = [("1,a", 1, 6), ("4,b", 3, 2), ("-999,c", 3, 1), (",c", 1, 3)];
    let lines =
        cells.map(|(row, bad, good)| format!("{row},bad\n").repeat(bad) + &format!("{row},good\n").repeat(good));
    let sandbox = Sandbox::new();
    sandbox.write("loans.csv", format!("x,kind,class\n{}", lines.concat()));
    sandbox
}

fn woe(bad: f64, good: f64) -> f64 {
    ((good / 12.0) / (bad / 8.0)).ln()
}

fn bins_file(columns: &str) -> String {
    format!("version = 1\n[[column]]\n{columns}\n")
}

#[test]
fn the_table_agrees_with_counting() {
    let sandbox = loans();
    let found = sandbox.json(&format!("bins loans.csv {CUT}"));
    let expected = [("(-inf, 2.5]", 1.0, 6.0), ("(2.5, inf)", 3.0, 2.0), ("= -999", 3.0, 1.0), ("missing", 1.0, 3.0)];
    assert_eq!(found["x"]["bins"].as_array().unwrap().len(), 4);
    for (bin, (label, bad, good)) in found["x"]["bins"].as_array().unwrap().iter().zip(expected) {
        assert_eq!(bin["label"], label);
        let figures =
            [("rows", bad + good), ("events", bad), ("event_rate", bad / (bad + good)), ("woe", woe(bad, good))];
        figures.into_iter().for_each(|(key, value)| assert_close(bin[key].as_f64().unwrap(), value, 1e-12));
    }
    let iv = expected.iter().map(|&(_, bad, good)| (good / 12.0 - bad / 8.0) * woe(bad, good)).sum();
    assert_close(found["x"]["iv"].as_f64().unwrap(), iv, 1e-12);
    assert_eq!(found["kind"]["bins"].as_array().unwrap().len(), 3);

    let turned = rows(&sandbox.run(&format!("bins loans.csv {CUT} --positive good --format csv")));
    assert_eq!([&turned[0]["column"], &turned[0]["events"]], ["x", "6"]);
    assert_close(number(&turned[0], "woe"), -woe(1.0, 6.0), 1e-12);
    sandbox.refuses("bins loans.csv --positive god", &["did you mean \"good\""]);
    sandbox.refuses("bins loans.csv --special kind=1", &["no numeric column \"kind\""]);
    sandbox.refuses("bins loans.csv --special x=2020-01-01", &["holds numbers"]);
    sandbox.warns("bins loans.csv --special x=-99", &["no row has the special value -99"]);
}

#[test]
fn more_classes_get_rows_by_class() {
    let sandbox = Sandbox::new();
    let found = sandbox.json("bins @/data/iris.csv --discretizer manual:cuts=2.45");
    assert_eq!(found["Petal.Length"]["bins"][0]["classes"], json!({"setosa": 50, "versicolor": 0, "virginica": 0}));
    assert_close(found["Petal.Length"]["bits"].as_f64().unwrap(), 3_f64.log2() - 2.0 / 3.0, 1e-12);
    sandbox.refuses("cuts @/data/iris.csv --apply out.csv --as woe", &["need two classes"]);
}

#[test]
fn a_near_copy_of_the_class_is_doubted_and_names_stay_text() {
    let sandbox = Sandbox::new();
    let lines = "<i>,bad\n".repeat(98) + &"<i>,good\nb,bad\n".repeat(2) + &"b,good\n".repeat(98);
    sandbox.write("leak.csv", format!("<script>,class\n{lines}"));
    // 2 · 0.96 · ln 49
    sandbox.warns("bins leak.csv --out page.html", &["may leak", "7.47"]);
    let page = sandbox.read("page.html");
    assert!(page.contains("<svg") && page.contains("may leak") && !page.contains("<script>") && !page.contains("<i>"));
}

#[test]
fn saved_bins_give_the_same_model() {
    let sandbox = loans();
    let dated =
        (0..40).map(|at| format!("2026-01-{:02},0.{at}7,{:02}:10:00,{}\n", at / 2 + 1, at / 2, at % 20 > 4 && at > 10));
    sandbox.write("dated.csv", format!("day,size,time,class\n{}", dated.collect::<String>()));
    for (data, flags) in [
        ("loans.csv", "--discretizer optimal --special x=-999"),
        ("dated.csv", "--discretizer optimal --special day=2026-01-01"),
        ("dated.csv", "--discretizer equal-width:bins=7,variant=sklearn"),
    ] {
        sandbox.run(&format!("bins {data} {flags} --save bins.toml"));
        sandbox.run(&format!("train {data} {flags} --model a.json"));
        sandbox.run(&format!("train {data} --bins bins.toml --model b.json"));
        let model = |name| serde_json::from_str::<serde_json::Value>(&sandbox.read(name)).unwrap()["model"].take();
        assert!(model("a.json").is_object());
        assert_eq!(model("a.json"), model("b.json"));
    }
    assert_mentions(&sandbox.read("bins.toml"), &["\"2026-01-", "ties = \"upper\""]);
}

#[test]
fn the_first_version_of_the_file_opens_and_transforms() {
    let sandbox = loans();
    let bins = fixture("stored/bins-1/bins.toml");
    sandbox.run(&format!("cuts loans.csv --bins '{bins}' --apply labels.csv"));
    sandbox.run(&format!("cuts loans.csv --bins '{bins}' --apply woe.csv --as woe"));
    let labels = sandbox.rows("labels.csv");
    let weights = sandbox.rows("woe.csv");
    assert_eq!([&labels[7]["x"], &labels[7]["kind"], &labels[19]["x"]], ["(2.5, inf)", "{b, c}", ""]);
    for (row, x, kind) in
        [(0, woe(1.0, 6.0), woe(1.0, 6.0)), (12, woe(3.0, 1.0), woe(7.0, 6.0)), (19, woe(1.0, 3.0), woe(7.0, 6.0))]
    {
        assert_close(number(&weights[row], "x"), x, 1e-12);
        assert_close(number(&weights[row], "kind"), kind, 1e-12);
    }
    let trained =
        sandbox.run(&format!("train loans.csv --bins '{bins}' --classifier additive --model m.json --plot p"));
    assert_mentions(&trained, &["2.5 (special: -999)", "3 values in 2 groups"]);
    assert_mentions(&sandbox.read("p/kind.svg"), &["{b, c}"]);
    assert_mentions(&sandbox.read("p/x.svg"), &["= -999"]);
}

#[test]
fn the_second_version_joins_bins_and_sets_them_neutral() {
    let sandbox = loans();
    let bins = fixture("stored/bins-2/bins.toml");
    let found = sandbox.json(&format!("bins loans.csv --bins '{bins}' --save again.toml"));
    let expected =
        [("(-inf, 2.5]", woe(1.0, 6.0)), ("(2.5, inf) or missing", woe(4.0, 5.0)), ("= -999 or = -1 (neutral)", 0.0)];
    assert_eq!(found["x"]["bins"].as_array().unwrap().len(), 3);
    for (bin, (label, woe)) in found["x"]["bins"].as_array().unwrap().iter().zip(expected) {
        assert_eq!(bin["label"], label);
        assert_close(bin["woe"].as_f64().unwrap(), woe, 1e-12);
    }
    // Without an order, b and c would join, since their rates are nearest.
    assert!(!found["kind"].to_string().contains("{b, c}"));
    assert_eq!(sandbox.json("bins loans.csv --bins again.toml"), found);

    sandbox.run(&format!("train loans.csv --bins '{bins}' --ignore kind --classifier scorecard:keep=x --model m.json"));
    sandbox.write("new.csv", "x\n4\n?\n-999\n-1\n");
    let scored = rows(&sandbox.run("predict m.json new.csv --points --reasons 1"));
    assert_eq!(scored[0]["points_x"], scored[1]["points_x"]);
    assert_eq!([number(&scored[2], "points_x"), number(&scored[3], "points_x")], [0.0; 2]);
    assert_eq!([&scored[0]["reason_1_code"], &scored[0]["reason_1_text"]], ["R1", "It's high"]);
    sandbox.refuses(&format!("train loans.csv --bins '{bins}' --model n.json"), &["joined or neutral", "scorecard"]);

    let config = format!(
        "resampling.folds = 2\ndataset = [{{path = 'loans.csv', split_copies = true}}]\npipeline = [{{classifier = 'scorecard', bins = '{bins}'}}]"
    );
    assert_mentions(&sandbox.config(&config).expect(0, "study.toml --out out").1, &["have seen the test rows"]);
}

#[test]
fn a_typing_fault_gets_its_line() {
    let sandbox = loans();
    for (columns, words) in [
        ("name = 'x'\ncuts = [3,\n2]", ["b.toml:5", "rising order"]),
        ("name = 'x'\ncuts = [nan]", ["b.toml:4", "finite"]),
        ("name = 'x'\ncuts = [2020-01-01]", ["b.toml:4", "holds numbers"]),
        ("name = 'x'\ncut = [1]", ["b.toml:4", "did you mean \"cuts\""]),
        ("name = 'x'\ncuts = []\n[[column]]\nname = 'x'\ncuts = []", ["b.toml:6", "on line 3"]),
        ("name = 'kind'\ngroups = [['a', 'b'],\n['a']]", ["b.toml:5", "on line 4"]),
        ("name = 'kind'\ngroups = ['a', 'b']", ["b.toml:4", "not a list"]),
        ("name = 'kind'\ncuts = [1]", ["b.toml:3", "give it groups"]),
        ("name = 'knid'\ngroups = []", ["b.toml:3", "did you mean \"kind\""]),
    ] {
        sandbox.write("b.toml", bins_file(columns)).refuses("train loans.csv --bins b.toml --model m.json", &words);
    }
    sandbox.write("b.toml", "version = 3").refuses("bins loans.csv --bins b.toml", &["newer release"]);
    sandbox.write("b.toml", bins_file("name = 'kind'\ngroups = [['A', 'b']]"));
    sandbox.warns("bins loans.csv --bins b.toml", &["b.toml:4", "did you mean \"a\""]);
}

#[test]
fn a_pipeline_takes_special_values() {
    let sandbox = Sandbox::new();
    sandbox.write("codes.csv", format!("x,class\n{}", "1,a\n2,b\n3,a\n".repeat(10)));
    let pipeline = "[[pipeline]]\ndiscretizer = 'manual:cuts=9'\n";
    sandbox.study(&format!(
        "resampling.folds = 2\n[[dataset]]\npath = 'codes.csv'\n{pipeline}{pipeline}special = {{ x = [2] }}"
    ));
    let summary = sandbox.rows("out/summary.csv");
    assert_close(number(&summary[0], "accuracy_mean"), 2.0 / 3.0, 1e-12);
    assert_close(number(&summary[1], "accuracy_mean"), 1.0, 1e-12);
}

#[test]
fn a_study_warns_of_constraints_that_its_first_split_cannot_meet() {
    let sandbox = Sandbox::new();
    let study = |spec: &str| {
        format!("resampling.folds = 2\n[[dataset]]\npath = '@/data/iris.csv'\n[[pipeline]]\ndiscretizer = '{spec}'")
    };
    sandbox.config(&study("optimal:trend=ascending")).warns("study.toml --out a", &["first split", "need two classes"]);
    sandbox.config(&study("optimal:min-share=0.5,max-bins=3"));
    assert_mentions(&sandbox.expect(0, "study.toml --out b").1, &["first split", "only one bin"]);
    assert!(!sandbox.config(&study("optimal")).expect(0, "study.toml --out c").1.contains("warning"));
}
