//! What a release stored must open in every later one. The files under `tests/stored` are never rewritten.

use crate::sandbox::{Sandbox, assert_close, files_in, fixture, number, rows};

const MODEL_FOLDERS: [&str; 5] = ["model-1", "model-2", "model-3", "model-4", "model-4-text"];

#[test]
fn every_classifier_has_a_stored_model() {
    for classifier in Sandbox::new().json("methods")["classifiers"].as_array().unwrap() {
        let name = classifier["name"].as_str().unwrap();
        let is_in = |folder: &&str| std::path::Path::new(&fixture(&format!("stored/{folder}/{name}.json"))).exists();
        assert!(MODEL_FOLDERS.iter().any(is_in), "store a model of {name}");
    }
}

#[test]
fn stored_models_of_every_version_still_predict_the_same() {
    MODEL_FOLDERS.into_iter().for_each(predicts_the_same);
}

#[test]
fn a_version_3_model_keeps_its_counts_for_drift() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&fixture("stored"), ".");
    let drift = sandbox.json("drift model-3/gaussian.json model-2/lots.csv");
    [&drift["psi"]["heat"], &drift["score_psi"]].iter().for_each(|psi| assert_close(psi.as_f64().unwrap(), 0.0, 1e-12));
}

fn predicts_the_same(folder: &str) {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&fixture(&format!("stored/{folder}")), ".");
    let files = files_in(&sandbox.path("."));
    for model in files.keys().filter_map(|name| name.strip_suffix(".json")) {
        let found = rows(&sandbox.run(&format!("predict {model}.json query.csv")));
        let stored = sandbox.rows(&format!("{model}.csv"));
        assert_eq!(found.len(), stored.len());
        for (found, stored) in found.iter().zip(&stored) {
            assert_eq!(found["predicted"], stored["predicted"], "{model}");
            assert_close(number(found, "p_good"), number(stored, "p_good"), 1e-12);
        }
    }
}

#[test]
fn a_version_1_study_folder_still_reports_the_same() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&fixture("stored/study-1"), ".");
    // One of its pipelines failed, so that failures are stored too.
    sandbox.expect(1, "report folder");
    for file in ["trials.csv", "summary.csv", "predictions.csv", "probabilities.csv", "splits.csv", "stability.csv"] {
        let found = sandbox.rows(&format!("folder/{file}"));
        let stored = sandbox.rows(&format!("expected/{file}"));
        assert_eq!(found.len(), stored.len());
        assert!(
            found.iter().zip(&stored).all(|(found, stored)| stored.iter().all(|(column, cell)| found[column] == *cell)),
            "{file}"
        );
    }
    sandbox
        .write("folder/study.json", sandbox.read("folder/study.json").replace("\"version\": 1", "\"version\": 99"))
        .refuses("report folder", &["newer release"]);
}

fn resumes_and_reports_the_same(study: &str, files: &[&str]) {
    let sandbox = Sandbox::new();
    [study, "model-2"].iter().for_each(|name| sandbox.copy_folder(&fixture(&format!("stored/{name}")), name));
    // The changelog's upgrade step.
    let config = format!("{study}/study.toml");
    sandbox.write(&config, sandbox.read(&config).replace("weight =", "count ="));
    for command in [format!("report {study}/folder"), format!("{study}/study.toml --out {study}/folder")] {
        sandbox.run(&command);
        for file in files {
            let found = sandbox.rows(&format!("{study}/folder/{file}"));
            let stored = sandbox.rows(&format!("{study}/expected/{file}"));
            assert_eq!(found.len(), stored.len());
            assert!(
                found.iter().zip(&stored).all(|(found, stored)| stored.iter().all(|(key, cell)| found[key] == *cell))
            );
        }
    }
}

#[test]
fn a_version_2_study_resumes_and_reports_the_same() {
    resumes_and_reports_the_same("study-2", &["trials.csv", "splits.csv", "confusion.csv", "summary.csv"]);
}

#[test]
fn a_version_3_study_resumes_and_reports_the_same() {
    resumes_and_reports_the_same("study-3", &["trials.csv", "tuning.csv", "tests.csv", "summary.csv"]);
}

#[test]
fn version_1_studies_report_and_resume_to_the_same_trials() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&fixture("stored/study-1-with-data"), ".");
    for name in ["holdout", "groups", "loo", "file", "pair"] {
        let trials = format!("{name}/trials.csv");
        let stored = sandbox.read(&format!("{name}.csv"));
        sandbox.run(&format!("report {name}"));
        assert_eq!(sandbox.read(&trials), stored);
        // Resuming runs the trials again, and the ensemble's tables have since been pruned.
        sandbox.run(&format!("{name}.toml --out {name}"));
        let others = |text: &str| text.lines().filter(|line| !line.contains("kdb-ensemble")).collect::<String>();
        assert_eq!(others(&sandbox.read(&trials)), others(&stored));
        assert_eq!(sandbox.read(&trials).lines().count(), stored.lines().count());
    }
}

#[test]
fn a_version_1_journal_takes_new_trials_and_a_newer_one_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.copy_folder(&fixture("stored/study-1-with-data"), ".");
    sandbox.write("more.toml", sandbox.read("holdout.toml").replace("repeats = 2", "repeats = 3"));
    sandbox.run("more.toml --out holdout");
    assert!(sandbox.expect(0, "more.toml --out holdout").1.contains("Ran 0 trials, and took 12"));
    sandbox
        .write("holdout/journal/all.journal", "bench-runner journal 10\n")
        .refuses("report holdout", &["version 10", "newer"]);
}
