//! Voice notes to words, through OpenAI's transcription API or a server that copies it.

use std::time::Duration;

use bytes::Bytes;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;

use super::Failure;
use super::endpoint::{Endpoint, parse};
use crate::domain::setup::Provider;
use crate::net::Net;

const USUAL_MODEL: &str = "whisper-1";
const TIMEOUT: Duration = Duration::from_secs(60);

#[derive(Deserialize)]
struct Answer {
    text: String,
}

/// None where transcription is turned off, or no words were heard.
pub async fn transcribe(settings: &Provider, net: &Net, audio: Bytes, mime: Option<&str>) -> Result<Option<String>, Failure> {
    let model = settings.transcription_model.as_deref().unwrap_or(USUAL_MODEL);
    if model.is_empty() {
        return Ok(None);
    }
    let ((extension, mime), length) = (format(mime.unwrap_or_default()), audio.len().try_into().unwrap_or_default());
    let file = Part::stream_with_length(audio, length).file_name(format!("voice.{extension}")).mime_str(mime);
    let form =
        Form::new().text("model", model.to_owned()).part("file", file.map_err(|error| Failure::Rejected(error.to_string()))?);
    let endpoint = Endpoint::new(settings, "audio/transcriptions", net);
    let (client, url) = endpoint.route()?;
    let Answer { text } = parse(&endpoint.send(client.post(url).multipart(form).timeout(TIMEOUT)).await?)?;
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}

/// The API goes by the file's extension.
fn format(mime: &str) -> (&'static str, &'static str) {
    let subtype = mime.split([';', '/']).nth(1).unwrap_or_default().trim().to_lowercase();
    match subtype.trim_start_matches("x-") {
        "mpeg" | "mp3" => ("mp3", "audio/mpeg"),
        "mp4" | "m4a" | "aac" => ("m4a", "audio/mp4"),
        "wav" | "wave" => ("wav", "audio/wav"),
        "webm" => ("webm", "audio/webm"),
        "flac" => ("flac", "audio/flac"),
        _ => ("ogg", "audio/ogg"),
    }
}
