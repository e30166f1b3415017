//! Columns of text.

use crate::sandbox::{Sandbox, assert_close, assert_mentions, number, repository, rows, text_of};

const READERS: [&str; 6] = ["naive-bayes", "multinomial", "complement", "bernoulli", "additive", "auto"];

fn messages() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&repository("data/messages"), ".");
    sandbox
}

fn spam(sandbox: &Sandbox, arguments: &str) -> Vec<f64> {
    rows(&sandbox.run(&format!("predict {arguments}"))).iter().map(|row| number(row, "p_spam")).collect()
}

#[test]
fn the_three_models_give_what_is_worked_out_by_hand() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "text,class\nwin cash win,spam\ncash now,spam\nsee you now,ham\n");
    sandbox.write("q.csv", "text\nWin now! zebra\n");
    for (name, of_spam, of_ham) in [
        ("multinomial", 2.0 / 3.0 * 0.3 * 0.2, 1.0 / 3.0 / 8.0 / 4.0),
        ("complement", 8.0 * 4.0, 1.0 / (0.3 * 0.2)),
        ("bernoulli", 2.0 / 3.0 * 9.0 / 256.0, 4.0 / 729.0),
    ] {
        sandbox.run(&format!("train t.csv --text text --classifier {name}:min-rows=1 --model m.json"));
        assert_close(spam(&sandbox, "m.json q.csv")[0], of_spam / (of_spam + of_ham), 1e-12);
    }
    assert_mentions(&sandbox.expect(0, "train t.csv --text text --model m.json").1, &["no word is in enough rows"]);
}

#[test]
fn naive_bayes_multiplies_the_words_with_the_other_columns() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "text,by,n,class\nwin win now,sms,10,spam\nsee now,mail,5,ham\nsee now,sms,5,ham\n");
    sandbox.write("q.csv", "text,by\nwin,sms\n");
    sandbox.run("train t.csv --text text --count n --model m.json");
    let (of_spam, of_ham) = (21.0 / 33.0 * 11.0 / 12.0, 1.0 / 23.0 * 6.0 / 12.0);
    assert_close(spam(&sandbox, "m.json q.csv")[0], of_spam / (of_spam + of_ham), 1e-12);
}

#[test]
fn sentences_are_words_and_names_are_not() {
    let sandbox = Sandbox::new();
    let name = |row: usize| format!("{}{}", char::from(b'a' + (row % 26) as u8), char::from(b'a' + (row / 26) as u8));
    let line = |row: usize| {
        let (own, finish, class) = (name(row), row / 20, row % 2);
        format!(
            "Ann van {own},it broke near {own} again,東京で{own}を見ました,light grey steel {finish},/srv/logs/app/{own},{class}\n"
        )
    };
    sandbox.write(
        "t.csv",
        "full_name,remark,japanese,finish,path,class\n".to_owned() + &(0..60).map(line).collect::<String>(),
    );
    let found = sandbox.json("inspect t.csv");
    let types = found["columns"]
        .as_array()
        .unwrap()
        .iter()
        .map(|own| [&own["name"], &own["type"]].map(|word| word.as_str().unwrap()));
    assert_eq!(Vec::from_iter(types), [["remark", "text"], ["japanese", "text"], ["finish", "categorical"]]);
    let said = |options: &str| sandbox.expect(0, &format!("train t.csv {options} --model m.json")).1;
    assert_mentions(&said("--ignore 1,3,4,5"), &["read as words", "--text remark"]);
    assert_mentions(&said("--ignore 1,3,5 --classifier tan"), &["does not read", "left out", "--use remark"]);
    sandbox.refuses("train t.csv --classifier tan --text remark --model m.json", &["remark", "does not read words"]);
    sandbox.refuses("train t.csv --classifier tan --ignore 1,3,4,5 --model m.json", &["only column holds free text"]);
    sandbox.refuses("train t.csv --text remark --categorical remark --model m.json", &["both categorical and text"]);
}

#[test]
fn spelling_blanks_and_new_words_get_right_answers_and_no_rare_word_is_stored() {
    let sandbox = messages();
    let more = "unknown,Café straße PRIZE,spam\n".repeat(6) + &"known,meet at quibbleton road,ham\n".repeat(4);
    sandbox.write("t.csv", sandbox.read("inbox.csv") + &more);
    let long = "prize ".repeat(170_000);
    let texts = ["café straße prize", "CAFE\u{301} STRASSE PRIZE", "", "NA", "zebra", "okapi", &long];
    sandbox.write("q.csv", "sender,message\n".to_owned() + &texts.map(|text| format!("known,{text}\n")).concat());
    for name in READERS {
        sandbox.run(&format!("train t.csv --classifier {name} --model m.json"));
        let (model, found) = (sandbox.read("m.json"), spam(&sandbox, "m.json q.csv"));
        assert!(model.contains("strasse") && !model.contains("quib"), "{name}");
        assert_close(found[0], found[1], if ["additive", "auto"].contains(&name) { 0.05 } else { 0.0 });
        assert_eq!([found[2], found[4]], [found[3], found[5]]);
        assert!(found[0] > found[4] && found[6] > found[4], "{name}: {found:?}");
        assert!(sandbox.run("explain m.json q.csv --row 7").len() < 20_000);
        sandbox.refuses("export m.json --to sql", &["same words", "--ignore message"]);
    }
    sandbox.write("q.csv", format!("sender,message\nknown,{long}{long}\n")).refuses("predict m.json q.csv", &["limit"]);
}

#[test]
fn order_counts_threads_and_streaming_change_nothing() {
    let sandbox = messages();
    let all = text_of(repository("data/messages/inbox.csv"));
    let lines = Vec::from_iter(all.lines().skip(1).take(150));
    let table = |header: &str, lines: Vec<String>| format!("{header}sender,message,class\n{}\n", lines.join("\n"));
    sandbox.write("twice.csv", table("", lines.iter().chain(&lines).map(|line| line.to_string()).collect()));
    sandbox.write("counted.csv", table("n,", lines.iter().rev().map(|line| format!("2,{line}")).collect()));
    for name in READERS {
        let answers = |table: &str| {
            sandbox.run(&format!("train {table} --text message --classifier {name} --model m.json"));
            spam(&sandbox, "m.json later.csv")
        };
        let expected = answers("twice.csv --threads 1");
        let streamed = if ["additive", "auto"].contains(&name) { "" } else { "--stream --sample-rows 40" };
        for other in ["counted.csv --count n".to_owned(), format!("twice.csv --threads 2 {streamed}")] {
            answers(&other)
                .into_iter()
                .zip(&expected)
                .for_each(|(found, &expected)| assert_close(found, expected, 1e-9));
        }
    }
}

#[test]
fn the_marked_words_sum_to_the_factor_of_their_text() {
    let sandbox = messages();
    sandbox.write("q.csv", "sender,message\nunknown,\"Claim <b>lunch</b>, claim it\"\n");
    assert_mentions(&sandbox.run("train inbox.csv --model m.json"), &["that count most", "entry, win"]);
    let found = sandbox.json("explain m.json q.csv");
    let text = &found["texts"][0];
    let pieces = text["pieces"].as_array().unwrap().iter().map(|piece| piece["text"].as_str().unwrap());
    assert_eq!(pieces.collect::<String>(), "Claim <b>lunch</b>, claim it");
    assert_eq!(text["words"][0][0], "claim");
    let log = |class: usize| {
        found["parts"][0]["factors"][1]["classes"][text["classes"][class].as_str().unwrap()]["value"]
            .as_f64()
            .unwrap()
            .ln()
    };
    let sum = text["words"].as_array().unwrap().iter().map(|word| word[1].as_f64().unwrap()).sum();
    assert_close(sum, log(0) - log(1), 1e-9);
}

#[test]
fn drift_sees_new_words_and_the_pages_and_studies_run() {
    let sandbox = messages();
    sandbox.write("changed.csv", sandbox.read("later.csv").replace("you", "thee").replace("the ", "ye "));
    for name in ["multinomial", "auto"] {
        sandbox.run(&format!("train inbox.csv --classifier {name} --model m.json"));
        let psi = |file: &str| sandbox.json(&format!("drift m.json {file}"))["psi"]["message"].as_f64().unwrap();
        assert!(psi("later.csv") < 0.1 && psi("changed.csv") > 0.25);
        assert!(sandbox.json("evaluate m.json later.csv")["auc"].as_f64().unwrap() > 0.97);
        sandbox.run("describe m.json later.csv --out m.html");
        assert_mentions(&sandbox.read("m.html"), &["that count most"]);
    }
    let config = "resampling.folds = 3\ndataset = [{path = 'inbox.csv'}]\npipeline = [{classifier = 'bernoulli'}, {classifier = 'tan'}]";
    assert_mentions(&sandbox.config(config).expect(0, "study.toml --out out").1, &["does not read words"]);
    sandbox.run("cuts inbox.csv --apply binned.csv");
    assert_eq!(sandbox.rows("binned.csv"), sandbox.rows("inbox.csv"));
}

/// A score that had seen its own row's class would look perfect to the model behind it.
#[test]
fn words_that_tell_nothing_give_no_confidence() {
    let sandbox = Sandbox::new();
    let mut random = nb_core::Random::seeded(1, 0);
    for (name, count) in [("t.csv", 400), ("q.csv", 400)] {
        let line = |row: usize| {
            format!(
                "{},{}\n",
                [(); 12].map(|()| format!("w{}", random.word() % 500)).join(" "),
                ["ham", "spam"][row % 2]
            )
        };
        sandbox.write(name, "text,class\n".to_owned() + &(0..count).map(line).collect::<String>());
    }
    for name in ["additive", "auto"] {
        sandbox.run(&format!("train t.csv --text text --classifier {name} --model m.json"));
        assert!(sandbox.json("evaluate m.json q.csv")["log_loss"].as_f64().unwrap() < 1.05 * std::f64::consts::LN_2);
    }
}
