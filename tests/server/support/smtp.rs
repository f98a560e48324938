//! A scripted SMTP server.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;

use base64::prelude::*;
use mail_parser::{Message, MessageParser};
use parking_lot::Mutex;

use super::eventually;

/// In place of a command: the end of the mail itself.
pub const END: &str = ".";

#[derive(Default)]
struct State {
    script: Vec<(&'static str, &'static str)>,
    logins: Vec<String>,
    mails: Vec<Message<'static>>,
}

pub struct Smtp {
    pub address: String,
    state: Arc<Mutex<State>>,
}

impl Smtp {
    pub fn start() -> Self {
        let (listener, state) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<State>>::default());
        let (address, shared) = (listener.local_addr().unwrap().to_string(), state.clone());
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = shared.clone();
                std::thread::spawn(move || serve(stream, &state));
            }
        });
        Self { address, state }
    }

    /// Answers so once. An empty answer breaks the connection.
    pub fn script(&self, command: &'static str, answer: &'static str) {
        self.state.lock().script.push((command, answer));
    }

    pub fn logins(&self) -> Vec<String> {
        self.state.lock().logins.clone()
    }

    pub fn mails(&self) -> Vec<Message<'static>> {
        self.state.lock().mails.clone()
    }

    pub fn take_mails(&self) -> Vec<Message<'static>> {
        std::mem::take(&mut self.state.lock().mails)
    }

    pub async fn got(&self, count: usize) -> Vec<Message<'static>> {
        eventually(&format!("{count} mails"), async || self.state.lock().mails.len() >= count).await;
        self.mails()
    }
}

fn serve(mut stream: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let mut lines = BufReader::new(stream.try_clone()?).lines().map_while(Result::ok);
    stream.write_all(b"220 ready\r\n")?;
    let mut is_data = false;
    loop {
        let line = if is_data {
            let raw: String = lines.by_ref().take_while(|line| line != END).map(|line| line + "\r\n").collect();
            state.lock().mails.push(MessageParser::default().parse(&raw).unwrap().into_owned());
            END.to_owned()
        } else {
            lines.next().ok_or(io::ErrorKind::UnexpectedEof)?
        };
        let (command, mut state) = (line.split(' ').next().unwrap(), state.lock());
        let scripted = state.script.iter().position(|(scripted, _)| *scripted == command).map(|at| state.script.remove(at).1);
        let answer = scripted.unwrap_or(match command {
            "EHLO" => "250-hello\r\n250 AUTH PLAIN XOAUTH2",
            "AUTH" => "235 welcome",
            "DATA" => "354 go on",
            _ => "250 fine",
        });
        if command == "AUTH" {
            state.logins.push(String::from_utf8(BASE64_STANDARD.decode(line.rsplit(' ').next().unwrap()).unwrap()).unwrap());
        }
        if answer.is_empty() {
            return Ok(());
        }
        is_data = answer.starts_with("354");
        stream.write_all(format!("{answer}\r\n").as_bytes())?;
    }
}
