//! `submit`, against a stand-in for sbatch. `scripts/slurm-check.sh` runs the real one.
#![cfg(unix)]

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::sandbox::{Sandbox, assert_mentions};

const SBATCH: &str = "#!/bin/sh\ncase \"$*\" in *--array*) job=array;; *) job=report;; esac\nprintf '%s\\n' \"$@\" > $job.args\ncat > $job.sh\necho '41;north'\n";

#[test]
fn submit_runs_what_is_missing_and_quotes_its_paths() {
    let (sandbox, out) = (Sandbox::new(), r#""it's $(a) 5%""#);
    sandbox.config("resampling.repeats = 8\n[[dataset]]\npath = '@/data/iris.csv'").run("study.toml --out straight");
    std::fs::set_permissions(
        sandbox.write("bin/sbatch", SBATCH).path("bin/sbatch"),
        std::fs::Permissions::from_mode(0o755),
    )
    .unwrap();
    assert_mentions(
        &sandbox.run(&format!("submit study.toml --shards 4 --out {out} --time=5 --dry-run")),
        &["--array=1-4", "#!/bin/sh"],
    );
    assert!(!sandbox.path("it's $(a) 5%").exists());

    sandbox.run(&format!("study.toml --out {out} --shard 2/4"));
    let search = format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap());
    assert!(
        sandbox
            .command(&format!("submit study.toml --shards 4 --out {out} -- --time=5"))
            .env("PATH", search)
            .output()
            .unwrap()
            .status
            .success()
    );
    assert_mentions(&sandbox.read("array.args"), &["--parsable\n", "--time=5\n", "--array=1,3-4\n"]);
    assert_mentions(
        &sandbox.read("report.args"),
        &["--dependency=afterok:41\n", "--kill-on-invalid-dep=yes\n", "--clusters=north\n"],
    );
    for (script, task) in [("array.sh", "1"), ("array.sh", "3"), ("array.sh", "4"), ("report.sh", "")] {
        assert!(
            Command::new("sh")
                .arg(sandbox.path(script))
                .env("SLURM_ARRAY_TASK_ID", task)
                .output()
                .unwrap()
                .status
                .success()
        );
    }
    sandbox.assert_same_results("it's $(a) 5%", "straight");
}
