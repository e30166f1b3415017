//! The classifier `scorecard`, and points from any model that is a sum of tables.

use crate::sandbox::{Sandbox, assert_close, assert_mentions, number, repository, rows};

fn credit() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("credit.csv.gz", std::fs::read(repository("data/uci/credit-g.csv.gz")).unwrap());
    sandbox
}

/// Of 40 rows with `=a`, 20 are bad; of 80 with `b`, 16 are.
fn one_column() -> Sandbox {
    let sandbox = Sandbox::new();
    let cells = [("=a,bad\n", 20), ("=a,good\n", 20), ("b,bad\n", 16), ("b,good\n", 64)];
    sandbox.write("t.csv", "kind,class\n".to_owned() + &cells.map(|(line, rows)| line.repeat(rows)).concat());
    sandbox.run("train t.csv --model m.json --classifier scorecard --discretizer none");
    sandbox
}

#[test]
fn one_column_scores_its_own_odds() {
    let sandbox = one_column();
    sandbox.write("new.csv", "id,kind\n1,=a\n2,b\n3,c\n4,\n");
    // By hand: the odds of good are 1, 4, and overall 7/3.
    let overall = 500.0 + 10.0 * (7.0_f64 / 3.0).log2();
    let scale = "--base-score 500 --base-odds 1 --pdo 10";
    let scored = rows(&sandbox.run(&format!("predict m.json new.csv --score {scale}")));
    assert_eq!(scored.len(), 4);
    for (row, expected) in scored.iter().zip([500.0, 520.0, overall, overall]) {
        assert_close(number(row, "score"), expected, 1e-9);
    }
    assert_eq!(
        sandbox.run(&format!("export m.json --to scorecard {scale} --round")),
        "column,bin,points\n(base),,512.0\nkind,'=a,-12.0\nkind,b,8.0\nkind,(missing),0.0\nkind,(unseen),0.0\n"
    );
    let turned = rows(&sandbox.run(&format!("predict m.json new.csv --score {scale} --positive good --round")));
    assert_eq!(number(&turned[1], "score"), 480.0);
}

#[test]
fn points_add_up_to_the_probability() {
    let sandbox = credit();
    for pipeline in [
        "--classifier scorecard",
        "--classifier additive:pairs=2",
        "--classifier additive:pairs=2 --discretizer optimal --special duration=12/24",
        "--classifier scorecard --special age=26",
        "--classifier weighted-naive-bayes",
        "--discretizer optimal",
        "--preset makarevich-2016",
    ] {
        sandbox.run(&format!("train credit.csv.gz --model m.json {pipeline}"));
        assert!(rows(&sandbox.run("export m.json --to scorecard")).len() > 20);
        let scored = rows(&sandbox.run("predict m.json credit.csv.gz --score"));
        assert_eq!(scored.len(), 1000);
        for row in scored {
            let odds = 50.0 * ((number(&row, "score") - 600.0) / 20.0).exp2();
            assert_close(1.0 / (1.0 + odds), number(&row, "p_bad"), 1e-9);
        }
    }
}

#[test]
fn the_printed_lines_give_the_score_with_pairs_gaps_and_unseen_categories() {
    let sandbox = Sandbox::new();
    let sides = ["u", "v", "(missing)", "(unseen)"];
    let cell = |at: usize| ["u", "v", "", "new"][at];
    let line = |row: usize| {
        let is_bad = (row % 3 == row / 3 % 3) != row.is_multiple_of(7);
        format!("{},{},{}\n", cell(row % 3), cell(row / 3 % 3), if is_bad { "bad" } else { "good" })
    };
    sandbox.write("t.csv", "a,b,class\n".to_owned() + &(0..900).map(line).collect::<String>());
    let new = (0..16).map(|row| format!("{row},{},{}\n", cell(row % 4), cell(row / 4)));
    sandbox.write("new.csv", "id,a,b\n".to_owned() + &new.collect::<String>());
    sandbox.run("train t.csv --model m.json --classifier additive:pairs=1");
    let card = rows(&sandbox.run("export m.json --to scorecard --round"));
    assert!(card.iter().any(|line| line["column"] == "a & b" && number(line, "points") != 0.0));
    for (row, scored) in rows(&sandbox.run("predict m.json new.csv --score --round")).iter().enumerate() {
        let a = sides[row % 4];
        let b = sides[row / 4];
        let wanted = [("(base)", ""), ("a", a), ("b", b), ("a & b", &format!("{a} & {b}"))];
        let lines = card.iter().filter(|line| wanted.contains(&(line["column"].as_str(), line["bin"].as_str())));
        assert_eq!(lines.map(|line| number(line, "points")).sum::<f64>(), number(scored, "score"), "{a} {b}");
    }
}

#[test]
fn what_has_no_points_is_refused_with_the_reason() {
    let sandbox = credit();
    sandbox.copy_folder(&repository("data"), "data");
    sandbox.refuses("train data/iris.csv --model m.json --classifier scorecard", &["two classes", "has 3"]);
    sandbox.refuses("train credit.csv.gz --model m.json --classifier scorecard:positive=bda", &["no class"]);
    for (training, reason) in [
        ("data/iris.csv", "two classes"),
        ("credit.csv.gz --classifier tan", "no sum of tables"),
        ("credit.csv.gz --discretizer none", "no sum of tables"),
        ("data/weather.csv --classifier naive-bayes:estimator=ml", "probability 0"),
    ] {
        sandbox.run(&format!("train {training} --model m.json"));
        sandbox.refuses("export m.json --to scorecard", &[reason]);
    }
    sandbox.warns("train data/weather.csv --classifier naive-bayes:estimator=ml --model m.json --plot p", &["of 0"]);
    let sandbox = one_column();
    sandbox.refuses("export m.json --to scorecard --pdo 0", &["pdo must be above 0"]);
    sandbox.refuses("export m.json --to scorecard --positive goood", &["did you mean \"good\""]);
    sandbox.refuses("predict m.json t.csv --pdo 40", &["--score"]);
}

#[test]
fn a_separating_column_and_its_copy_give_a_finite_model() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", format!("a,copy,class\n{}{}", "u,u,bad\n".repeat(20), "v,v,good\n".repeat(30)));
    for (options, reason) in [("", "correlation of 1.000 with \"a\""), (":max-correlation=1", "a sum of stronger")] {
        let train = format!("train t.csv --model m.json --discretizer none --classifier scorecard{options}");
        let (said, warned) = sandbox.expect(0, &train);
        assert_mentions(&(said + &warned), &[reason, "shrunk to stay finite"]);
        let risk = number(&rows(&sandbox.run("predict m.json t.csv"))[0], "p_bad");
        assert!(risk > 0.9 && risk < 0.9999, "{risk}");
    }
}

/// Three columns of two values, where `c` has the wrong sign beside the others. Each row weighs `times` its count.
fn regression(times: u32, options: &str) -> (String, serde_json::Value) {
    let counts = [(10, 90), (12, 25), (9, 40), (6, 5), (3, 30), (8, 20), (5, 25), (40, 42)];
    let lines = |(at, (bad, good)): (usize, (u32, u32))| {
        let cells = [1, 2, 4].map(|bit| if at & bit == 0 { "u" } else { "v" }).join(",");
        format!("{cells},{},bad\n{cells},{},good\n", bad * times, good * times)
    };
    let sandbox = Sandbox::new();
    sandbox
        .write("t.csv", "a,b,c,n,class\n".to_owned() + &counts.into_iter().enumerate().map(lines).collect::<String>());
    let said = sandbox.run(&format!("train t.csv --count n --model m.json --classifier scorecard:fdr=1{options}"));
    let file: serde_json::Value = serde_json::from_str(&sandbox.read("m.json")).unwrap();
    (said, file["model"]["fitted"]["scorecard"].clone())
}

/// From R's `glm(cbind(bad, good) ~ ., binomial)`, on weights of evidence worked out in R.
#[test]
fn coefficients_and_standard_errors_are_those_of_glm() {
    let compare = |fitted: &serde_json::Value, expected: &[[f64; 2]]| {
        let columns = fitted["columns"].as_array().unwrap().iter().filter_map(|column| column.get("coefficient"));
        let found: Vec<_> = [&fitted["intercept"]].into_iter().chain(columns).collect();
        assert_eq!(found.len(), expected.len());
        for (found, [estimate, error]) in found.iter().zip(expected) {
            assert_close(found["estimate"].as_f64().unwrap(), *estimate, 1e-8);
            assert_close(found["standard_error"].as_f64().unwrap(), *error, 1e-7);
        }
    };
    // With all three, the z of `c` is 0.48.
    let (said, fitted) = regression(1, "");
    assert_mentions(&said, &["wrong sign beside the others", "-0.9218", "0.1673"]);
    compare(&fitted, &[[-1.091738061, 0.131461055], [-0.921834381, 0.167266934], [-0.759711464, 0.266296030]]);
    // On twenty times the rows it is 2.15.
    let (said, fitted) = regression(20, ",wrong-sign=allow");
    assert_mentions(&said, &["wrong sign", "0.2000"]);
    assert_mentions(&regression(20, "").0, &["wrong sign beside the others"]);
    let expected = [
        [-1.093253637, 0.029438464],
        [-0.955426600, 0.040661850],
        [-0.808091245, 0.063751810],
        [0.199981368, 0.093017347],
    ];
    compare(&fitted, &expected);
    assert_mentions(&regression(1, ",min-iv=0.5").0, &["too little information"]);
    assert_mentions(&regression(1, ",positive=good").0, &["Log odds of \"good\"", " 1.0917", "-0.9218"]);
}

/// The rate of bad rises with `debt`, from 30% to 90%, so good is the rarer. `noise` tells nothing.
fn rising_risk() -> Sandbox {
    let line = |row: usize| {
        let debt = row / 100;
        let is_bad = row % 10 < 3 + 2 * (row / 100);
        format!("{debt},{},{}\n", row / 10 % 2, if is_bad { "bad" } else { "good" })
    };
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "debt,noise,class\n".to_owned() + &(0..400).map(line).collect::<String>());
    sandbox
}

#[test]
fn the_trend_speaks_of_the_event_however_that_is_named() {
    let sandbox = rising_risk();
    for naming in ["scorecard --positive bad", "scorecard:positive=bad"] {
        let options = format!("--discretizer optimal:trend=ascending --classifier {naming}");
        assert_mentions(&sandbox.run(&format!("train t.csv --model m.json {options}")), &["Log odds of \"bad\""]);
        let card = rows(&sandbox.run("export m.json --to scorecard"));
        assert_eq!(card.iter().filter(|line| line["column"] == "debt" && line["bin"].contains(',')).count(), 4);
    }
    let unnamed = "--discretizer optimal:trend=ascending --classifier scorecard";
    sandbox.refuses(&format!("train t.csv --model m.json {unnamed}"), &["\"debt\"", "--positive bad"]);
    for pipeline in
        ["discretizer = 'optimal:trend=ascending'", "classifier = 'additive:rising=debt,pairs=0|1'\ntune = true"]
    {
        let config =
            |keys: &str| format!("resampling.folds = 2\n[[dataset]]\npath = 't.csv'\n{keys}\n[[pipeline]]\n{pipeline}");
        sandbox.config(&config("")).refuses("study.toml --out out", &["\"debt\"", "positive", "bad"]);
        sandbox.study(&config("positive = 'bad'"));
        assert!(number(&sandbox.rows("out/summary.csv")[0], "log_loss_mean") < 0.62);
    }
}

#[test]
fn sql_does_not_read_a_column_that_was_left_out() {
    let sandbox = rising_risk();
    sandbox.run("train t.csv --model m.json --classifier scorecard");
    let query = sandbox.run("export m.json --to sql --dialect sqlite");
    assert!(query.contains("debt") && !query.contains("noise"), "{query}");
}

#[test]
fn an_edited_bin_without_rows_gets_a_warning() {
    let sandbox = rising_risk();
    sandbox.run("bins t.csv --save bins.toml");
    let saved = sandbox.read("bins.toml");
    for (cut, stretch) in [("25", "above 25"), ("1.7", "between 1.5 and 1.7")] {
        sandbox.write("edited.toml", saved.replace("2.5", cut));
        sandbox.warns("train t.csv --model m.json --bins edited.toml", &["edited.toml:", "\"debt\"", stretch]);
    }
}

#[test]
fn a_point_that_may_divide_thousands_gets_a_warning_in_new_rows() {
    let sandbox = rising_risk();
    sandbox.run("train t.csv --model m.json --classifier scorecard");
    sandbox.write("new.csv", "debt;noise\n2.000;1\n");
    sandbox.warns("predict m.json new.csv", &["\"2.000\"", "--decimal"]);
}
