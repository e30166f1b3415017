//! The way of a scorecard through validation. Python's tests set the measures beside scikit-learn's, and run the SQL.

use nb_core::Random;
use serde_json::Value;

use crate::sandbox::{Sandbox, assert_close, assert_mentions, number, rows};

fn figure(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

/// Lines of `a`, `b`, `c` and the class. The first two tell equally, and `c` is their sum with a little noise.
fn drawn(count: usize, seed: u64) -> Vec<String> {
    let mut random = Random::seeded(seed, 0);
    let mut uniform = move || (random.word() >> 11) as f64 / (1_u64 << 53) as f64;
    let line = |_| {
        let [a, b] = [uniform(), uniform()].map(|own| (10.0 * own).floor());
        let is_bad = uniform() < 1.0 / (1.0 + (4.5 - 0.4 * (a + b)).exp());
        format!("{a},{b},{:.1},{}\n", a + b + 2.0 * uniform(), if is_bad { "bad" } else { "good" })
    };
    (0..count).map(line).collect()
}

fn tables() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("build.csv", format!("a,b,c,class\n{}", drawn(4000, 1).concat()));
    sandbox.write("held.csv", format!("a,b,c,class\n{}", drawn(2000, 2).concat()));
    sandbox
}

/// Two models of one column each, whose probabilities rise with it.
fn rivals(sandbox: &Sandbox) {
    for (name, ignored) in [("a", "b,c"), ("b", "a,c")] {
        sandbox.run(&format!(
            "train build.csv --ignore {ignored} --discretizer none --classifier naive-bayes --model {name}.json"
        ));
    }
}

#[test]
fn delong_agrees_with_arithmetic_by_hand_and_a_study_uses_it() {
    let sandbox = tables();
    rivals(&sandbox);
    sandbox.write("few.csv", "a,b,c,class\n8,3,0,bad\n6,7,0,bad\n3,8,0,bad\n5,4,0,good\n2,5,0,good\n1,2,0,good\n");
    // Placements by a: 1, 1, 2/3 and 2/3, 1, 1. By b: 1/3, 1, 1 and 2/3, 2/3, 1. Their differences have the sample
    // variances 7/27 and 1/27, so the variance is 8/81. pROC 1.18.0's roc.test gives p = 0.7236736.
    let found = &sandbox.json("evaluate a.json few.csv --against b.json")["against"]["auc"];
    assert_close(figure(&found["difference"]), 1.0 / 9.0, 1e-12);
    assert_close(figure(&found["p"]), 0.723_673_6, 1e-7);

    for (measure, test) in [("auc", "DeLong's paired test"), ("log_loss", "paired t-test over the test rows")] {
        let pipelines = "[[pipeline]]\nclassifier = ['naive-bayes', 'tan']";
        let config = format!(
            "rank_by = '{measure}'\nresampling.kind = 'pair'\n[[dataset]]\npath = 'build.csv'\ntest = 'held.csv'\n{pipelines}"
        );
        assert_mentions(&sandbox.study(&config), &[test]);
        for name in ["naive-bayes", "tan"] {
            sandbox.run(&format!("train build.csv --classifier {name} --model {name}.json"));
        }
        let p = figure(&sandbox.json("evaluate tan.json held.csv --against naive-bayes.json")["against"][measure]["p"]);
        assert_close(number(&sandbox.rows("out/tests.csv")[0], "p") / p, 1.0, 1e-6);
    }
    sandbox.run("train @/data/iris.csv --model iris.json");
    sandbox.refuses("evaluate a.json held.csv --against iris.json", &["classes", "setosa"]);
}

#[test]
fn no_coefficient_has_the_wrong_sign_and_columns_can_be_chosen() {
    let sandbox = Sandbox::new();
    // The class follows c less a, and a alone follows c.
    let cells = [(0, 0, 20), (0, 1, 60), (1, 0, 10), (1, 1, 45)].into_iter().zip([400, 100, 100, 400]);
    let lines = cells.map(|((a, c, percent), all)| {
        format!("{a},{c},{},bad\n{a},{c},{},good\n", all * percent / 100, all - all * percent / 100)
    });
    sandbox.write("t.csv", format!("a,c,n,class\n{}", lines.collect::<String>()));
    let fit = |options: &str| {
        sandbox.run(&format!("train t.csv --count n --classifier scorecard{options} --model m.json"));
        sandbox.json("describe m.json")
    };
    let plain = fit("");
    assert_eq!(plain["columns"], serde_json::json!(["c"]));
    assert_mentions(plain["left_out"]["a"].as_str().unwrap(), &["wrong sign"]);
    assert_eq!(fit(":keep=a")["columns"], serde_json::json!(["a"]));
    assert_eq!(fit(":wrong-sign=allow,max-columns=1")["columns"], serde_json::json!(["c"]));
    // The correlation of a and c is 0.6.
    let both = fit(":wrong-sign=allow");
    assert_close(figure(&both["coefficients"][1]["vif"]), 1.0 / (1.0 - 0.36), 1e-9);
    sandbox.refuses("train t.csv --classifier scorecard:keep=d --model m.json", &["no column \"d\""]);
}

#[test]
fn a_rare_flag_that_tells_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("t.csv", "flag,n,class\n1,90,bad\n1,30,good\n0,500,bad\n0,9380,good\n");
    sandbox.run("train t.csv --count n --classifier scorecard --model m.json");
    assert_eq!(sandbox.json("describe m.json")["columns"][0], "flag");
    let told =
        sandbox.run("train t.csv --count n --classifier scorecard --discretizer optimal:min-share=0.05 --model m.json");
    assert_mentions(&told, &["min-share"]);
}

#[test]
fn rounded_scores_decide_and_grades_count_them() {
    let sandbox = tables();
    sandbox.run(
        "train build.csv --classifier scorecard:wrong-sign=allow,max-correlation=1 --threshold 0.3 --model m.json",
    );
    let scored = rows(&sandbox.run("predict m.json held.csv --points --round --keep class"));
    // 600 + 20 log2((0.7 / 0.3) / 50) is 511.57.
    assert!(scored.iter().all(|row| (row["predicted"] == "good") == (number(row, "score") >= 512.0)));
    let base = figure(&sandbox.json("describe m.json --round")["points"][0]["points"]);
    for row in &scored {
        let parts: f64 = row.keys().filter(|name| name.starts_with("points_")).map(|name| number(row, name)).sum();
        assert_eq!(base + parts, number(row, "score"));
    }
    let found = sandbox.json("evaluate m.json held.csv --round --grades 500,540 --approve 0.6");
    let middle = Vec::from_iter(scored.iter().filter(|row| (500.0..540.0).contains(&number(row, "score"))));
    assert_eq!(found["grades"][1]["rows"], middle.len());
    assert_eq!(found["grades"][1]["events"], middle.iter().filter(|row| row["class"] == "bad").count());
    let approved = |cutoff: f64| scored.iter().filter(|row| number(row, "score") >= cutoff).count() as f64 / 2000.0;
    assert_close(figure(&found["approval"]["approved"]), approved(figure(&found["approval"]["cutoff"])), 1e-12);
    assert_close(figure(&found["approval"]["approved"]), 0.6, 0.03);
    assert_close(figure(&found["flagged"]), 1.0 - approved(512.0), 1e-12);
    sandbox.refuses("evaluate m.json held.csv --approve 60", &["0.8"]);
}

#[test]
fn drift_sees_a_new_code_and_its_period() {
    let sandbox = tables();
    sandbox.run("train build.csv --ignore c --classifier scorecard --model m.json");
    let line = |(at, line): (usize, &String)| match at {
        ..1000 => format!("2026-03-31,{line}"),
        _ if at % 5 == 0 => format!("2026-04-01,-999{}", &line[1..]),
        _ => format!("2026-06-30,{line}"),
    };
    sandbox.write(
        "later.csv",
        format!("day,a,b,c,class\n{}", drawn(2000, 3).iter().enumerate().map(line).collect::<String>()),
    );
    let found = sandbox.json("drift m.json later.csv --by day --period quarter --out drift.html");
    assert_eq!(found["columns"]["a"]["outside_range"]["below"], 200);
    assert_eq!(
        [&found["columns"]["a"]["shift"], &found["by"]["2026-Q1"]["columns"]["a"]["shift"]],
        ["out of range", "small"]
    );
    assert_close(figure(&found["by"]["2026-Q2"]["columns"]["a"]["outside_range"]["share"]), 0.2, 1e-12);
    assert_mentions(&sandbox.read("drift.html"), &["outside the training range", "2026-Q2", "<svg"]);
    sandbox.refuses("drift m.json later.csv --by a --period month", &["\"a\""]);
    sandbox.refuses("evaluate m.json later.csv --by dy", &["did you mean \"day\""]);
}

#[test]
fn every_model_is_described_on_one_page_without_listing_every_value() {
    let sandbox = Sandbox::new();
    let lines = drawn(3000, 4).into_iter().zip(0..).map(|(line, at)| format!("{at},<b>shop {}</b>,{line}", at % 300));
    let table = format!("id,shop,a,b,c,class\n{}", lines.collect::<String>());
    sandbox.write("t.csv", &table).run("split t.csv --train build.csv --test held.csv");
    let sides = [sandbox.read("build.csv"), sandbox.read("held.csv")];
    let mut both = Vec::from_iter(sides.iter().flat_map(|side| side.lines().skip(1)));
    both.sort_by_key(|line| line.split(',').next().unwrap().parse::<u32>().unwrap());
    assert!(both.into_iter().eq(table.lines().skip(1)));
    sandbox.refuses("split t.csv --train build.csv --test held.csv --seed 2", &["--force"]);

    for classifier in [
        "scorecard:keep=shop",
        "naive-bayes",
        "naive-bayes --discretizer none",
        "tan",
        "aode",
        "additive:pairs=1",
        "auto",
        "majority",
    ] {
        sandbox.run(&format!("train build.csv --classifier {classifier} --model m.json"));
        let found = sandbox.json("describe m.json held.csv --by shop --out page.html");
        assert_eq!(found["data"]["checksum"], table_io::Checksum::of(sides[0].as_bytes()).text());
        assert_eq!(
            [&found["data"]["name"], &found["evaluation"]["rows"]],
            [&Value::from("build.csv"), &Value::from(sides[1].lines().count() - 1)]
        );
        assert_mentions(found["left_out"]["id"].as_str().unwrap(), &["ID"]);
        let page = sandbox.read("page.html");
        let listed = (0..300).filter(|shop| page.contains(&format!("shop {shop}&"))).count();
        assert!(listed < 200 && !page.contains("<b>shop"), "{classifier}: {listed}");
    }
    sandbox.run("train build.csv --classifier scorecard --model m.json");
    let own = sandbox.json("describe m.json build.csv");
    for bin in own["evidence"]["c"]["bins"].as_array().unwrap() {
        assert_close(figure(&bin["woe_now"]), figure(&bin["woe_then"]), 1e-12);
    }
}

#[test]
fn at_a_cutoff_the_other_model_declines_as_many() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&crate::sandbox::repository("data/churn"), ".");
    for name in ["scorecard", "additive"] {
        sandbox.run(&format!("train january.csv --classifier {name} --model {name}.json"));
    }
    let swaps =
        &sandbox.json("evaluate scorecard.json february.csv --cutoff 560 --against additive.json")["against"]["swaps"];
    let [one_way, back] = [0, 1].map(|at| figure(&swaps[at]["rows"]));
    assert!(back > 10.0 && one_way - back <= 1.0, "{swaps}");
}

#[test]
fn a_special_value_is_no_part_of_the_training_range() {
    let sandbox = Sandbox::new();
    let table = |code: i32| {
        (0..400)
            .map(|row| format!("{},{}\n", if row % 5 == 0 { code } else { row * 3000 }, row % 2))
            .collect::<String>()
    };
    sandbox.write("t.csv", "x,class\n".to_owned() + &table(-999)).write("q.csv", "x,class\n".to_owned() + &table(-9));
    sandbox.run("train t.csv --special x=-999 --discretizer equal-width --model m.json");
    assert_mentions(&sandbox.run("drift m.json q.csv"), &["0 to 1200000", "20.0%"]);
}
