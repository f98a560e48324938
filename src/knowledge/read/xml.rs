//! XML as a row of events, with no prefixes and with entities resolved.

use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event as Raw};

pub enum Event<'a> {
    Open(&'a str, &'a BytesStart<'a>),
    Close(&'a str),
    Text(&'a str),
}

pub fn walk(xml: &str, mut visit: impl FnMut(Event<'_>)) -> quick_xml::Result<()> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    loop {
        match reader.read_event()? {
            Raw::Start(tag) => visit(Event::Open(tag.local_name().into_inner(), &tag)),
            Raw::End(tag) => visit(Event::Close(tag.local_name().into_inner())),
            Raw::Text(text) => visit(Event::Text(&text.xml10_content())),
            Raw::CData(text) => visit(Event::Text(&text.xml10_content())),
            Raw::GeneralRef(name) => visit(Event::Text(&unescape(&format!("&{};", name.xml10_content()))?)),
            Raw::Eof => return Ok(()),
            _ => {}
        }
    }
}

pub fn attribute(tag: &BytesStart<'_>, name: &str) -> Option<String> {
    let found = tag.attributes().flatten().find(|attribute| attribute.key.local_name().into_inner() == name)?;
    Some(found.normalized_value(quick_xml::XmlVersion::Implicit1_0).ok()?.into_owned())
}
