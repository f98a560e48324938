//! Takes every platform's sends, and says when one has come.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};

use actix_web::{App, HttpRequest, HttpResponse, HttpServer, web};
use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedSender;

/// One answer has what Telegram and Meta each look for.
pub fn http(sent: UnboundedSender<()>) -> anyhow::Result<SocketAddr> {
    let answer = move |request: HttpRequest, body: web::Bytes| {
        let body: Value = serde_json::from_slice(&body).unwrap_or_default();
        let (is_send, id) = (body.get("text").or(body.get("message")).is_some(), fastrand::u64(..).to_string());
        if is_send {
            sent.send(()).unwrap_or_default();
        }
        let message = json!({ "message_id": 1, "date": 1, "chat": { "id": 1, "type": "private" }, "text": "Sent" });
        let result = if is_send && request.path().starts_with("/bot") { message } else { true.into() };
        async move {
            HttpResponse::Ok()
                .json(json!({ "ok": true, "result": result, "id": "1", "messages": [{ "id": id }], "message_id": id }))
        }
    };
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    let server = HttpServer::new(move || App::new().default_service(web::to(answer.clone())));
    tokio::spawn(server.workers(1).disable_signals().tcp_nodelay(true).listen(listener)?.run());
    Ok(address)
}

pub fn smtp(sent: UnboundedSender<()>) -> anyhow::Result<SocketAddr> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(take_mail(stream, &sent))));
    Ok(address)
}

fn take_mail(mut stream: TcpStream, sent: &UnboundedSender<()>) -> anyhow::Result<()> {
    let mut lines = BufReader::new(stream.try_clone()?).lines().map_while(Result::ok);
    stream.write_all(b"220 ready\r\n")?;
    while let Some(line) = lines.next() {
        if line == "DATA" {
            stream.write_all(b"354 go on\r\n")?;
            lines.find(|line| line == ".");
            sent.send(())?;
        }
        stream.write_all(b"250 fine\r\n")?;
    }
    Ok(())
}
