//! A scripted HTTP server that stands in for a provider or a platform.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;
use std::time::Duration;

use actix_web::dev::ServerHandle;
use actix_web::http::StatusCode;
use actix_web::web::{self, Bytes, Data, PayloadConfig};
use actix_web::{App, HttpRequest, HttpResponse, HttpServer};
use parking_lot::Mutex;
use serde_json::Value;
pub use tokio_util::sync::CancellationToken as Gate;

use super::eventually;

#[derive(Debug, Clone)]
pub struct Call {
    /// What scripts are filed under: a model's name, or a platform's method.
    pub topic: String,
    pub path: String,
    pub headers: HashMap<String, String>,
    pub body: Value,
    pub bytes: Bytes,
}

#[derive(Debug, Clone)]
pub struct Answer {
    pub status: u16,
    pub body: Vec<u8>,
    headers: Vec<(&'static str, String)>,
    gate: Option<Gate>,
    delay: Duration,
    is_cut_off: bool,
}

impl Answer {
    pub fn new(status: u16, body: impl Into<Vec<u8>>) -> Self {
        Self { status, body: body.into(), headers: Vec::new(), gate: None, delay: Duration::ZERO, is_cut_off: false }
    }

    pub fn json(status: u16, body: Value) -> Self {
        Self::new(status, body.to_string()).header("content-type", "application/json")
    }

    pub fn never() -> Self {
        Self::new(200, "").after(&Gate::new())
    }

    /// The connection breaks after the request has arrived.
    pub fn cut_off() -> Self {
        Self { is_cut_off: true, ..Self::new(200, "") }
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.to_owned()));
        self
    }

    /// Held back until the gate is cancelled.
    pub fn after(self, gate: &Gate) -> Self {
        Self { gate: Some(gate.clone()), ..self }
    }

    pub fn late(self, millis: u64) -> Self {
        Self { delay: Duration::from_millis(millis), ..self }
    }

    pub fn with(mut self, change: impl FnOnce(&mut Value)) -> Self {
        let mut body = serde_json::from_slice(&self.body).unwrap();
        change(&mut body);
        self.body = body.to_string().into();
        self
    }
}

struct State {
    topic: fn(&Call) -> String,
    usual: Box<dyn FnMut(&Call) -> Answer + Send>,
    scripts: HashMap<String, VecDeque<Answer>>,
    calls: Vec<Call>,
}

pub struct Fake {
    pub url: String,
    state: Arc<Mutex<State>>,
    server: ServerHandle,
}

impl Fake {
    pub fn start(topic: fn(&Call) -> String, usual: impl FnMut(&Call) -> Answer + Send + 'static) -> Self {
        let state = Arc::new(Mutex::new(State { topic, usual: Box::new(usual), scripts: HashMap::new(), calls: Vec::new() }));
        let shared = Data::from(state.clone());
        let app =
            move || App::new().app_data(shared.clone()).app_data(PayloadConfig::new(64 << 20)).default_service(web::to(serve));
        let server = HttpServer::new(app).workers(1).disable_signals().bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", server.addrs()[0]);
        let running = server.run();
        let server = running.handle();
        // On a thread of its own, it answers while a test waits for a program.
        std::thread::spawn(|| actix_web::rt::System::new().block_on(running));
        Self { url, state, server }
    }

    /// These answers come first, and then the usual one again.
    pub fn script(&self, topic: &str, answers: impl IntoIterator<Item = Answer>) {
        self.state.lock().scripts.entry(topic.to_owned()).or_default().extend(answers);
    }

    pub fn usually(&self, answer: impl FnMut(&Call) -> Answer + Send + 'static) {
        self.state.lock().usual = Box::new(answer);
    }

    pub fn all_calls(&self) -> Vec<Call> {
        self.state.lock().calls.clone()
    }

    pub fn take_calls(&self) -> Vec<Call> {
        std::mem::take(&mut self.state.lock().calls)
    }

    pub fn calls(&self, topic: &str) -> Vec<Call> {
        self.state.lock().calls.iter().filter(|call| call.topic == topic).cloned().collect()
    }

    pub async fn called(&self, topic: &str, times: usize) -> Vec<Call> {
        eventually(&format!("{times} calls to {topic}"), async || self.calls(topic).len() >= times).await;
        self.calls(topic)
    }
}

impl Drop for Fake {
    fn drop(&mut self) {
        drop(self.server.stop(false));
    }
}

async fn serve(request: HttpRequest, bytes: Bytes, state: Data<Mutex<State>>) -> HttpResponse {
    let headers = request.headers().iter().map(|(name, value)| (name.to_string(), value.to_str().unwrap().to_owned())).collect();
    let body = serde_json::from_slice(&bytes).unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into());
    let mut call = Call { topic: String::new(), path: request.uri().to_string(), headers, body, bytes };
    let answer = {
        let mut state = state.lock();
        call.topic = (state.topic)(&call);
        let answer = state.scripts.get_mut(&call.topic).and_then(VecDeque::pop_front).unwrap_or_else(|| (state.usual)(&call));
        state.calls.push(call);
        answer
    };
    if let Some(gate) = answer.gate {
        gate.cancelled().await;
    }
    if !answer.delay.is_zero() {
        tokio::time::sleep(answer.delay).await;
    }
    let mut response = HttpResponse::build(StatusCode::from_u16(answer.status).unwrap());
    for header in answer.headers {
        response.insert_header(header);
    }
    if answer.is_cut_off {
        return response.streaming(futures_util::stream::iter([Err::<Bytes, _>(std::io::Error::other("cut off"))]));
    }
    response.body(answer.body)
}
