//! One labelled control, with its help and its error.

use maud::{Html, ToHtml, html};

use super::Form;
use crate::web::console::parts::{prose, sentence};

pub struct Field<'a> {
    form: &'a Form,
    name: &'a str,
    label: &'a str,
    help: &'a str,
    control: Control<'a>,
    is_required: bool,
    autocomplete: &'a str,
    placeholder: Option<&'a str>,
    list: Option<&'a str>,
}

enum Control<'a> {
    Input(&'a str),
    Lines(usize),
    SecretLines,
    Select(Html),
    Switch,
}

impl<'a> Field<'a> {
    pub(super) fn new(form: &'a Form, name: &'a str, label: &'a str) -> Self {
        let control = Control::Input("text");
        Self { form, name, label, help: "", control, is_required: true, autocomplete: "off", placeholder: None, list: None }
    }

    pub fn help(self, help: &'a str) -> Self {
        Self { help, ..self }
    }

    pub fn optional(self) -> Self {
        self.required(false)
    }

    pub fn required(self, is_required: bool) -> Self {
        Self { is_required, ..self }
    }

    pub fn placeholder(self, text: &'a str) -> Self {
        Self { placeholder: Some(text), ..self }
    }

    pub fn suggesting(self, list: &'a str) -> Self {
        Self { list: Some(list), ..self }
    }

    pub fn input(self, kind: &'a str, autocomplete: &'a str) -> Self {
        Self { control: Control::Input(kind), autocomplete, ..self }
    }

    pub fn number(self) -> Self {
        self.input("number", "off")
    }

    /// One that is stored stays unless something is typed.
    pub fn secret(self, is_set: bool) -> Self {
        let field = self.input("password", "new-password");
        if !field.form.get(field.name).is_empty() {
            // The form was refused, and what was typed here is not sent back.
            return field.required(true).placeholder("Type it again.");
        }
        if is_set { field.optional().placeholder("Set. Type to replace it.") } else { field }
    }

    pub fn lines(self, rows: usize) -> Self {
        Self { control: Control::Lines(rows), ..self }
    }

    /// As [`Self::secret`].
    pub fn secret_lines(self) -> Self {
        let was_typed = !self.form.get(self.name).trim().is_empty();
        Self { control: Control::SecretLines, ..self.required(was_typed) }
    }

    pub fn switch(self) -> Self {
        Self { control: Control::Switch, ..self }
    }

    /// Each is a value and its label.
    pub fn choices<V: AsRef<str>, L: AsRef<str>>(self, choices: impl IntoIterator<Item = (V, L)>) -> Self {
        let options = self.form.options(self.name, choices);
        self.select(options)
    }

    pub fn select(self, options: Html) -> Self {
        Self { control: Control::Select(options), ..self }
    }
}

impl Form {
    pub fn options<V: AsRef<str>, L: AsRef<str>>(&self, name: &str, choices: impl IntoIterator<Item = (V, L)>) -> Html {
        html! { @for (value, label) in choices { option value=(value.as_ref()) selected[value.as_ref() == self.get(name)] { (label.as_ref()) } } }
    }
}

impl ToHtml for Field<'_> {
    fn append_html_to(&self, output: &mut maud::Output) {
        let Self { form, name, label, help, is_required, autocomplete, placeholder, list, .. } = *self;
        let (id, value, error) = (format!("field-{}", name.replace(' ', "-")), form.get(name), form.error_at(name));
        let (about, is_wrong) = (format!("{id}-about"), error.is_some());
        let invalid = is_wrong.then_some("true");
        output.push(html! {
            div.field.switch[matches!(self.control, Control::Switch)] {
                label for=(id) { (label) @if !is_required && placeholder.is_none() { span.muted { " (optional)" } } }
                @match &self.control {
                    Control::Input(kind) => {
                        // A page never holds a password, not even the one that was just typed.
                        input #(id) name=(name) type=(kind) value=[(*kind != "password").then_some(value)] required[is_required]
                            autocomplete=(autocomplete) placeholder=[placeholder] list=[list] min=[(*kind == "number").then_some(0)]
                            aria-describedby=(about) aria-invalid=[invalid] autofocus[is_wrong];
                    }
                    Control::Lines(rows) => {
                        // A browser drops the first line break.
                        textarea #(id) name=(name) rows=(rows) required[is_required] placeholder=[placeholder] dir="auto"
                            aria-describedby=(about) aria-invalid=[invalid] autofocus[is_wrong] { @if !value.is_empty() { "\n" (value) } }
                    }
                    Control::SecretLines => {
                        textarea #(id) name=(name) rows="2" required[is_required] spellcheck="false" autocomplete="off"
                            placeholder=[if is_required { Some("Type them again.") } else { placeholder }] aria-describedby=(about) aria-invalid=[invalid] {}
                    }
                    Control::Select(options) => select #(id) name=(name) aria-describedby=(about) aria-invalid=[invalid] { (options) },
                    Control::Switch => { input #(id) name=(name) type="checkbox" value="true" checked[form.is_on(name)] aria-describedby=(about); }
                }
                div.about #(about) {
                    @if let Some(error) = error { p.error role="alert" { (sentence(error)) } }
                    @if !help.is_empty() { p { (prose(help)) } }
                }
            }
        });
    }
}
