//! What every view is drawn with: its reader, and the rows and buttons that the views share.

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::FleetView;
use crate::{
    display::card::{Button, Card, ListPage},
    fleet::incident::Incident,
    store::Conn,
    team::Person,
    wording::locale::Msg,
};

pub(super) struct ViewContext<'a> {
    pub conn: &'a mut Conn,
    pub person: &'a Person,
    pub home: &'a Path,
    /// During one, views show everything.
    pub incident: Option<Incident>,
}

/// One row of a list, with the button that opens it.
#[derive(Clone)]
pub(super) struct ListRow {
    /// Of the group that it begins.
    pub heading: Option<String>,
    pub text: String,
    pub opens: Option<Value>,
}

impl ListRow {
    pub fn new(text: String, opens: impl Serialize) -> ListRow {
        ListRow {
            heading: None,
            text,
            opens: Some(json!(opens)),
        }
    }

    pub fn plain(text: String) -> ListRow {
        ListRow {
            heading: None,
            text,
            opens: None,
        }
    }
}

impl ViewContext<'_> {
    pub(super) fn card(&self, message: Msg) -> Card {
        self.person.language.card(message)
    }

    pub(super) fn text(&self, message: Msg) -> String {
        message.markdown(self.person.language)
    }

    pub(super) fn button(&self, label: Msg, action: impl Serialize) -> Button {
        self.person.language.button(label, action)
    }

    pub(super) fn back(&self, to: FleetView) -> Button {
        self.button(msg!("button-back"), to)
    }

    /// Its parts with dots between them.
    pub(super) fn joined(&self, parts: impl IntoIterator<Item = Option<Msg>>) -> String {
        parts
            .into_iter()
            .flatten()
            .map(|part| self.text(part))
            .collect::<Vec<_>>()
            .join(" · ")
    }

    /// One button for each choice, with the present one marked.
    pub(super) fn choices<T: PartialEq + Copy>(
        &self,
        all: impl IntoIterator<Item = T>,
        now: T,
        each: impl Fn(T) -> (Msg, FleetView),
    ) -> Vec<Button> {
        all.into_iter()
            .map(|choice| (each(choice), choice == now))
            .map(|((label, view), is_now)| self.button(label, view).current(is_now))
            .collect()
    }

    /// A page's numbered rows, the buttons that open them, and those of the other pages.
    pub(super) fn listed(
        &self,
        card: Card,
        page: ListPage,
        rows: Vec<ListRow>,
        at: impl Fn(i64) -> FleetView,
    ) -> Card {
        let mut card = card;
        let mut buttons = Vec::new();
        for (
            number,
            ListRow {
                heading,
                text,
                opens,
            },
        ) in (page.offset() + 1..).zip(rows)
        {
            card = heading.into_iter().fold(card, Card::line);
            card = card.line(if opens.is_some() {
                format!("{number}\\. {text}")
            } else {
                text
            });
            buttons.extend(opens.map(|action| Button::new(number.to_string(), action)));
        }
        let pages = page.buttons(at).into_iter().map(|button| Button {
            label: format!("‹{}›", button.label),
            ..button
        });
        card.grid(buttons).row(pages)
    }
}
