//! Measures the memory that open widgets cost a gateway. `docs/performance.md` has the method.

use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};

const GOAL_BYTES: usize = 20_000;
const AT_ONCE: usize = 64;
const WORKSPACE: &str = "workspace = \"shop\"\n[channels.web]\nkind = \"web\"\nresponder = \"people\"\n";

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let program = std::env::args().nth(1).context("name the `sotto` binary")?;
    let count = std::env::args().nth(2).map_or(Ok(10_000), |count| count.parse())?;
    let (folder, address) = (tempfile::tempdir()?, std::net::TcpListener::bind("127.0.0.1:0")?.local_addr()?);
    let file = folder.path().join("shop.toml");
    std::fs::write(&file, WORKSPACE)?;
    let sotto = || {
        let mut command = Command::new(&program);
        command
            .env("SOTTO_DATA", folder.path())
            .env("SOTTO_LISTEN", address.to_string())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        command
    };
    ensure!(sotto().arg("apply").arg(file).status()?.success(), "the workspace was refused");
    let mut server = sotto().arg("serve").spawn()?;
    let measured = measure(&format!("http://{address}/chat/shop/web"), server.id(), count).await;
    server.kill()?;
    let each = measured?;
    println!("{count} open widgets cost {each} bytes each.");
    ensure!(each < GOAL_BYTES, "that is more than {GOAL_BYTES}");
    Ok(())
}

/// Each visitor has written once, and holds a stream that has brought that message back.
async fn measure(url: &str, process: u32, count: usize) -> anyhow::Result<usize> {
    let client = reqwest::Client::builder().no_proxy().build()?;
    tokio::time::sleep(Duration::from_secs(2)).await;
    let open = async |_| {
        let made: serde_json::Value = client.post(format!("{url}/visitors")).send().await?.json().await?;
        let token = made.get("token").and_then(|token| token.as_str()).context("no token")?;
        let message = serde_json::json!({ "id": "1", "text": "Hello" });
        client.post(format!("{url}/messages")).bearer_auth(token).json(&message).send().await?.error_for_status()?;
        let mut events = client.get(format!("{url}/events")).bearer_auth(token).header("last-event-id", "0-0").send().await?;
        while !String::from_utf8_lossy(&events.chunk().await?.context("a stream has ended")?).contains("Hello") {}
        anyhow::Ok(events)
    };
    let before = resident_bytes(process)?;
    let streams: Vec<_> = stream::iter(0..count).map(open).buffer_unordered(AT_ONCE).try_collect().await?;
    Ok((resident_bytes(process)? - before) / streams.len())
}

fn resident_bytes(process: u32) -> anyhow::Result<usize> {
    let status = std::fs::read_to_string(format!("/proc/{process}/status"))?;
    let kilobytes = status.lines().find_map(|line| line.strip_prefix("VmRSS:")?.trim().strip_suffix(" kB"));
    Ok(kilobytes.context("no VmRSS")?.parse::<usize>()? * 1_024)
}
