//! The least that the benchmark's turn can cost: the same calls, each step committed to SQLite, and no features.

use actix_web::web::{self, Bytes, Data};
use actix_web::{App, HttpResponse, HttpServer};
use anyhow::Context;
use diesel::connection::SimpleConnection;
use diesel::prelude::*;
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

const BATCH: usize = 256;
const TEAM: &str = include_str!("peers/team.json");

diesel::table! {
    steps (body) {
        body -> Text,
    }
}

type Write = (String, oneshot::Sender<()>);

struct Relay {
    client: reqwest::Client,
    model: reqwest::Url,
    telegram: reqwest::Url,
    team: Value,
    tools: String,
    writes: mpsc::UnboundedSender<Write>,
}

fn main() -> anyhow::Result<()> {
    let variable = |name: &str| std::env::var(name).with_context(|| format!("{name} is not set"));
    let mut database = SqliteConnection::establish(&format!("{}/floor.db", variable("DATA_DIR")?))?;
    database.batch_execute("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE steps (body TEXT)")?;
    let (writes, queue) = mpsc::unbounded_channel();
    std::thread::spawn(move || commit_all(database, queue).inspect_err(|error| eprintln!("{error}")));
    let team: Value = serde_json::from_str(TEAM)?;
    let consult = json!({ "name": "consult", "description": at(&team, "/specialists").to_string() });
    let relay = Data::new(Relay {
        client: reqwest::Client::builder().no_proxy().build()?,
        model: format!("{}/chat/completions", variable("MODEL_URL")?).parse()?,
        telegram: format!("{}/bot1:test/sendMessage", variable("TELEGRAM_URL")?).parse()?,
        tools: json!([{ "type": "function", "function": consult }]).to_string(),
        team,
        writes,
    });
    let app = move || {
        let app = App::new().app_data(relay.clone()).route("/readyz", web::get().to(HttpResponse::Ok));
        app.route("/hooks/acme/telegram", web::post().to(receive))
    };
    // One thread costs the least.
    let server = HttpServer::new(app).workers(1).tcp_nodelay(true).keep_alive(std::time::Duration::from_mins(2));
    let server = server.bind(("127.0.0.1", variable("PORT")?.parse()?))?;
    Ok(actix_web::rt::System::new().block_on(server.run())?)
}

fn commit_all(mut database: SqliteConnection, mut queue: mpsc::UnboundedReceiver<Write>) -> QueryResult<()> {
    let mut batch = Vec::new();
    while queue.blocking_recv_many(&mut batch, BATCH) > 0 {
        database.transaction(|c| {
            batch
                .iter()
                .try_for_each(|(body, _)| diesel::insert_into(steps::table).values(steps::body.eq(body)).execute(c).map(drop))
        })?;
        batch.drain(..).for_each(|(_, waiter)| waiter.send(()).unwrap_or_default());
    }
    Ok(())
}

async fn receive(body: Bytes, relay: Data<Relay>) -> Result<HttpResponse, Box<dyn std::error::Error>> {
    let update: Value = serde_json::from_slice(&body)?;
    relay.commit(&update).await?;
    actix_web::rt::spawn(async move { relay.turn(at(&update, "/message")).await.inspect_err(|error| eprintln!("{error}")) });
    Ok(HttpResponse::Ok().finish())
}

impl Relay {
    async fn turn(&self, message: &Value) -> anyhow::Result<()> {
        let opening = opening(at(&self.team, "/coordinator"), at(message, "/text"));
        let round = self.ask(&opening, &self.tools).await?;
        let calls = at(&round, "/tool_calls").as_array().context("nobody is consulted")?;
        let notes = futures_util::future::try_join_all(calls.iter().map(|call| self.consult(call))).await?.join(",");
        let reply = self.ask(&format!("{opening},{round},{notes}"), &self.tools).await?;
        let send = json!({ "chat_id": at(message, "/chat/id"), "text": at(&reply, "/content") });
        self.commit(at(&self.post(&self.telegram, send.to_string()).await?, "/result/message_id")).await
    }

    async fn consult(&self, call: &Value) -> anyhow::Result<String> {
        let arguments: Value = serde_json::from_str(at(call, "/function/arguments").as_str().unwrap_or_default())?;
        let instructions = format!("/specialists/{}/instructions", at(&arguments, "/specialist").as_str().unwrap_or_default());
        let note = self.ask(&opening(at(&self.team, &instructions), at(&arguments, "/question")), "[]").await?;
        Ok(json!({ "role": "tool", "tool_call_id": at(call, "/id"), "content": at(&note, "/content") }).to_string())
    }

    async fn ask(&self, messages: &str, tools: &str) -> anyhow::Result<Value> {
        let body = format!(r#"{{"model":{},"messages":[{messages}],"tools":{tools}}}"#, at(&self.team, "/model"));
        let message = self.post(&self.model, body).await?.pointer_mut("/choices/0/message").context("no message")?.take();
        self.commit(&message).await.map(|()| message)
    }

    async fn post(&self, url: &reqwest::Url, body: String) -> anyhow::Result<Value> {
        Ok(self.client.post(url.clone()).header("content-type", "application/json").body(body).send().await?.json().await?)
    }

    async fn commit(&self, step: &Value) -> anyhow::Result<()> {
        let (waiter, committed) = oneshot::channel();
        self.writes.send((step.to_string(), waiter))?;
        Ok(committed.await?)
    }
}

fn opening(instructions: &Value, question: &Value) -> String {
    format!(r#"{{"role":"system","content":{instructions}}},{{"role":"user","content":{question}}}"#)
}

fn at<'a>(value: &'a Value, pointer: &str) -> &'a Value {
    value.pointer(pointer).unwrap_or(&Value::Null)
}
