//! The program, as someone at a terminal sees it.

use crate::cli::{call, folder_with};
use crate::common::*;

#[test]
fn it_gives_its_version_examples_and_completions() {
    let said =
        |arguments: &str| String::from_utf8(call(&folder_with(&[]), arguments).stdout).unwrap();
    assert_eq!(
        said("--version").trim(),
        concat!("tetskin ", env!("CARGO_PKG_VERSION"))
    );
    for command in [
        "info",
        "run",
        "tetrahedralize",
        "bake",
        "export",
        "import-uvs",
        "completions",
    ] {
        assert_mentions(
            said(&format!("{command} --help")),
            &[&format!("Examples:\n  tetskin {command} ")],
        );
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert_mentions(
            said(&format!("completions {shell}")),
            &["tetrahedralize", "wedge-uvs"],
        );
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_leaves_the_old_files_and_nothing_else() {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;
    use std::{fs, thread, time};

    let hangup = cfg!(target_os = "linux").then_some(("HUP", 1));
    for (signal, number) in [("INT", 2), ("TERM", 15)].into_iter().chain(hangup) {
        let folder = folder_with(&[("a.pvd", "old")]);
        let files = || fs::read_dir(folder.path()).unwrap().count();
        let arguments = ["run", "cube", "--frames", "90000", "--export", "a.pvd"];
        // The tests themselves may be under `nohup`, which the program would inherit.
        let mut child = Command::new("env")
            .args(cfg!(target_os = "linux").then_some("--default-signal"))
            .arg(env!("CARGO_BIN_EXE_tetskin"))
            .current_dir(folder.path())
            .args(arguments)
            .spawn()
            .unwrap();
        while files() < 5 {
            assert!(child.try_wait().unwrap().is_none());
            thread::sleep(time::Duration::from_millis(5));
        }
        Command::new("sh")
            .args(["-c", &format!("kill -{signal} {}", child.id())])
            .status()
            .unwrap();
        assert_eq!(child.wait().unwrap().signal(), Some(number));
        assert_eq!(files(), 1);
        assert_eq!(
            fs::read_to_string(folder.path().join("a.pvd")).unwrap(),
            "old"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_its_terminal() {
    use std::process::{Command, Stdio};
    use std::{fs, thread, time};

    let folder = folder_with(&[]);
    let mut child = Command::new("nohup")
        .arg(env!("CARGO_BIN_EXE_tetskin"))
        .args(["run", "cube", "--frames", "90000", "--export", "a.pvd"])
        .current_dir(folder.path())
        .stdout(Stdio::null())
        .spawn()
        .unwrap();
    let files = || fs::read_dir(folder.path()).unwrap().count();
    let wait_for_files = |child: &mut std::process::Child, count| {
        while files() < count {
            assert!(child.try_wait().unwrap().is_none());
            thread::sleep(time::Duration::from_millis(5));
        }
    };
    wait_for_files(&mut child, 5);
    let hang_up = format!("kill -HUP {}", child.id());
    Command::new("sh").args(["-c", &hang_up]).status().unwrap();
    // A signal that was caught would have removed the steps so far by then.
    thread::sleep(time::Duration::from_millis(200));
    wait_for_files(&mut child, files().max(5) + 5);
    child.kill().unwrap();
    child.wait().unwrap();
}
