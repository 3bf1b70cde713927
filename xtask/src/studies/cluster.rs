//! Runs the script of `skyshoe study slurm` as a real job array, on a one-node Slurm of its own.
//!
//! The daemons keep their files in a temporary directory, listen on loopback only, and are stopped
//! at the end. Debian's packages are slurmctld, slurmd, slurm-client and munge.

use std::fs::{self, File};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use crate::workspace::stdout;

const DESIGN: &str = "
    seed = 1
    replicates = 5
    scenarios = ['constant', 'bottleneck']
    tips = [100]
    priors = ['gmrf', 'hsmrf']
    fit = { cells = 20 }
";

pub fn run() -> Result<()> {
    let program = crate::workspace::binary()?;
    let cluster = Cluster::start()?;
    let folder = cluster.home.path().join("it's a \"folder\" $HOME");
    fs::create_dir(&folder)?;
    fs::write(folder.join("my design.toml"), DESIGN)?;
    let skyshoe = |arguments: &[&str]| {
        stdout(
            Command::new(&program)
                .current_dir(&folder)
                .arg("study")
                .args(arguments),
        )
    };

    let script = skyshoe(&[
        "slurm",
        "my design.toml",
        "--out",
        "job's output",
        "--shards",
        "3",
    ])?;
    println!("{script}");
    fs::write(cluster.home.path().join("job.sh"), script)?;
    cluster.submit(&["--array=1,3"])?;
    let status = skyshoe(&["status", "job's output"])?;
    println!("After tasks 1 and 3:\n{status}");
    let missing = status
        .split_whitespace()
        .find(|word| word.starts_with("--array="));
    ensure!(missing == Some("--array=2"), "task 2 should be missing");
    cluster.submit(&[])?;

    println!(
        "After the whole array:\n{}",
        skyshoe(&["status", "job's output"])?
    );
    skyshoe(&["collect", "job's output"])?;
    skyshoe(&["run", "my design.toml", "--out", "direct"])?;
    let (by_slurm, direct) = (
        untimed(&folder.join("job's output"))?,
        untimed(&folder.join("direct"))?,
    );
    ensure!(by_slurm == direct, "the job array and a direct run differ");
    println!(
        "All {} rows equal those of a direct run, timings aside.",
        direct.len() - 1
    );
    Ok(())
}

/// The fields of results.tsv, without timings.
fn untimed(directory: &Path) -> Result<Vec<Vec<String>>> {
    let text = fs::read_to_string(directory.join("results.tsv"))?;
    let header = text.lines().next().context("no header")?.split('\t');
    let row = |line: &str| {
        let fields = header.clone().zip(line.split('\t'));
        fields
            .filter(|(name, _)| !name.contains("second"))
            .map(|(_, field)| field.to_owned())
            .collect()
    };
    Ok(text.lines().map(row).collect())
}

struct Cluster {
    daemons: Vec<Child>,
    home: TempDir,
}

impl Cluster {
    fn start() -> Result<Self> {
        let mut cluster = Self {
            daemons: Vec::new(),
            home: TempDir::new()?,
        };
        let home = cluster.home.path().to_owned();
        fs::write(home.join("slurm.conf"), configuration(&home)?)?;
        let file = |option: &str, name: &str| format!("--{option}={}", home.join(name).display());

        stdout(
            cluster
                .command("mungekey")
                .arg(file("keyfile", "munge.key")),
        )?;
        // --force: munged wants a socket that all users can reach, and this one is private.
        let files = [
            ("key-file", "munge.key"),
            ("socket", "munge.socket"),
            ("pid-file", "munge.pid"),
            ("seed-file", "munge.seed"),
        ];
        let options = files.map(|(option, name)| file(option, name));
        cluster.spawn(
            "munged",
            &[&["--foreground".into(), "--force".into()], &options[..]].concat(),
        )?;
        cluster.wait_for("munged", || home.join("munge.socket").exists())?;
        cluster.spawn("slurmctld", &["-D".into()])?;
        cluster.spawn("slurmd", &["-D".into()])?;
        cluster.wait_for("the node", || {
            let state = stdout(cluster.command("sinfo").args(["--noheader", "--format=%t"]));
            state.is_ok_and(|state| state.trim() == "idle")
        })?;
        Ok(cluster)
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.home)
            .env("SLURM_CONF", self.home.path().join("slurm.conf"));
        command
    }

    fn spawn(&mut self, program: &str, arguments: &[String]) -> Result<()> {
        let log = File::create(self.home.path().join(format!("{program}.out")))?;
        let daemon = self
            .command(program)
            .args(arguments)
            .stdout(log.try_clone()?)
            .stderr(log)
            .spawn();
        self.daemons
            .push(daemon.with_context(|| format!("cannot start {program}"))?);
        Ok(())
    }

    fn submit(&self, options: &[&str]) -> Result<()> {
        print!(
            "{}",
            stdout(self.command("sbatch").args(options).arg("job.sh"))?
        );
        self.wait_for("the job array", || {
            stdout(self.command("squeue").arg("--noheader")).is_ok_and(|queue| queue.is_empty())
        })
    }

    fn wait_for(&self, what: &str, ready: impl Fn() -> bool) -> Result<()> {
        let deadline = Instant::now() + Duration::from_secs(90);
        while Instant::now() < deadline {
            if ready() {
                return Ok(());
            }
            std::thread::sleep(Duration::from_millis(300));
        }
        for entry in fs::read_dir(&self.home)? {
            let path = entry?.path();
            if path.extension().is_some_and(|extension| extension == "out") {
                eprintln!("{}:\n{}", path.display(), fs::read_to_string(&path)?);
            }
        }
        bail!("gave up waiting for {what}")
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for daemon in self.daemons.iter_mut().rev() {
            // SIGTERM, because slurmctld must stop a child of its own.
            let _ = Command::new("kill").arg(daemon.id().to_string()).status();
            let _ = daemon.wait();
        }
    }
}

fn configuration(home: &Path) -> Result<String> {
    let home = home.display();
    let host = stdout(Command::new("hostname").arg("-s"))?
        .trim()
        .to_owned();
    let user = stdout(Command::new("id").arg("-un"))?.trim().to_owned();
    let free = [
        TcpListener::bind("127.0.0.1:0")?,
        TcpListener::bind("127.0.0.1:0")?,
    ];
    let (controller_port, node_port) = (free[0].local_addr()?.port(), free[1].local_addr()?.port());
    Ok(format!(
        "ClusterName=skyshoe
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes={host} Default=YES State=UP
"
    ))
}
