use crate::support::Sandbox;

#[test]
fn prints_its_version() {
    let printed = Sandbox::new().run("--version", 0);
    assert_eq!(
        printed.stdout.trim(),
        concat!("skyshoe ", env!("CARGO_PKG_VERSION"))
    );
}

#[test]
fn bad_usage_exits_with_2() {
    let printed = Sandbox::new().run("completions bash --threads 0", 2);
    assert!(printed.stderr.contains("--threads"));
}

#[test]
fn completions_know_the_options() {
    let printed = Sandbox::new().run("completions bash", 0);
    assert!(printed.stdout.contains("--threads"));
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("completions bash");
    let output = command.stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
