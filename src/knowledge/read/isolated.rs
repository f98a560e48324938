//! Files are read by a child of this program, with limited memory and time. Whatever a hostile or broken file does to a
//! parser, the gateway goes on.

use std::io::{BufWriter, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use bytes::Bytes;
use rlimit::Resource;
use tokio::sync::Semaphore;
use url::Url;

use super::Document;

pub const COMMAND: &str = "read-document";
const MOST_MEMORY: u64 = 1 << 30;
const MOST_CPU_SECONDS: u64 = 60;
static CHILDREN: Semaphore = Semaphore::const_new(2);

/// With the path of the `sotto` program.
#[derive(Clone)]
pub struct Reader(pub PathBuf);

impl Reader {
    pub async fn read(&self, name: String, bytes: Bytes, address: Option<Url>) -> Result<Document, String> {
        let (reader, _turn) = (self.clone(), CHILDREN.acquire().await);
        let read = tokio::task::spawn_blocking(move || reader.read_blocking(&name, &bytes, address.as_ref()));
        read.await.map_err(|error| error.to_string())?
    }

    pub fn read_blocking(&self, name: &str, bytes: &[u8], address: Option<&Url>) -> Result<Document, String> {
        let run = || {
            let mut command = Command::new(&self.0);
            command.args([COMMAND, "--", name]).args(address.map(Url::as_str)).env_clear().env("TOKIO_WORKER_THREADS", "1");
            let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
            // It answers only once it has read all, and its status tells if it died before that.
            drop(child.stdin.take().map(|mut input| input.write_all(bytes)));
            child.wait_with_output()
        };
        let output = run().map_err(|error| format!("the program that reads files did not start: {error}"))?;
        match output.status.code() {
            Some(0) => serde_json::from_slice(&output.stdout).map_err(super::damaged)?,
            Some(_) => Err(super::damaged("the reader gave up")),
            None => Err(format!(
                "reading it takes more than {} GB or {MOST_CPU_SECONDS} s; split it, or save it again",
                MOST_MEMORY >> 30
            )),
        }
    }
}

/// The child's side.
pub fn serve(name: &str, address: Option<&Url>) -> anyhow::Result<()> {
    for (resource, most) in [(Resource::DATA, MOST_MEMORY), (Resource::CPU, MOST_CPU_SECONDS), (Resource::CORE, 0)] {
        // It fails only where a lower limit holds already.
        drop(resource.set(most, most));
    }
    let (mut bytes, mut output) = (Vec::new(), BufWriter::new(std::io::stdout()));
    std::io::stdin().read_to_end(&mut bytes)?;
    serde_json::to_writer(&mut output, &super::read(name, &bytes, address))?;
    Ok(output.flush()?)
}
