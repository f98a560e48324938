//! SeaweedFS, as an S3 server that checks signatures.

use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::http::CLIENT;
use super::{eventually, free_port};

pub struct Bucket {
    server: Child,
    pub variables: Vec<(&'static str, String)>,
    _folder: TempDir,
}

impl Bucket {
    /// Its name is `store`.
    pub async fn start() -> Self {
        let (folder, filer, s3) = (TempDir::new().unwrap(), free_port(), free_port());
        let others = ["master.port", "master.port.grpc", "volume.port", "volume.port.grpc", "filer.port.grpc", "s3.port.grpc"];
        let mut variables =
            vec![("AWS_ACCESS_KEY_ID", "tester".to_owned()), ("AWS_SECRET_ACCESS_KEY", "bucket-secret".to_owned())];
        let mut command = Command::new("weed");
        command.args([
            "server",
            "-dir=.",
            "-ip=127.0.0.1",
            "-ip.bind=127.0.0.1",
            "-s3",
            "-s3.port.iceberg=0",
            "-master.telemetry=false",
        ]);
        command.args(["-master.volumeSizeLimitMB=64", "-volume.max=50", "-master.raftHashicorp", "-master.electionTimeout=1s"]);
        command
            .args([format!("-filer.port={filer}"), format!("-s3.port={s3}")])
            .args(others.map(|name| format!("-{name}={}", free_port())));
        let server = command
            .envs(variables.clone())
            .current_dir(folder.path())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        variables.push(("AWS_ENDPOINT", format!("http://127.0.0.1:{s3}")));
        let bucket = Self { server, variables, _folder: folder };
        eventually("SeaweedFS", async || {
            let made = CLIENT.put(format!("http://127.0.0.1:{filer}/buckets/store/other")).body("Not Sotto's").send().await;
            made.is_ok_and(|made| made.status().is_success()) && CLIENT.get(format!("http://127.0.0.1:{s3}")).send().await.is_ok()
        })
        .await;
        bucket
    }
}

impl Drop for Bucket {
    fn drop(&mut self) {
        self.server.kill().unwrap();
        self.server.wait().unwrap();
    }
}
