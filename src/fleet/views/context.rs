//! What every view is laid out with: its reader, and the rows and buttons that the views share.

use super::FleetView;
use crate::{
    display::card::{AnyAction, Button, ButtonFamily, Card, ListPage},
    fleet::incident::Incident,
    team::Person,
    time::clock::Timestamp,
    wording::locale::Msg,
};

/// Who is reading a view, and when.
pub(super) struct ViewContext<'a> {
    pub person: &'a Person,
    pub now: Timestamp,
    /// The open incident, during which views show more.
    pub incident: Option<Incident>,
}

/// One row of a list, with the button that opens it.
#[derive(Clone)]
pub(super) struct ListRow {
    /// The heading of the group that this row begins.
    pub heading: Option<String>,
    pub text: String,
    pub opens: Option<AnyAction>,
}

impl ListRow {
    pub fn new(text: String, opens: impl ButtonFamily) -> ListRow {
        ListRow {
            heading: None,
            text,
            opens: Some(AnyAction::of(opens)),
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

    pub(super) fn button(&self, label: Msg, action: impl ButtonFamily) -> Button {
        self.person.language.button(label, action)
    }

    pub(super) fn back(&self, to: FleetView) -> Button {
        self.button(msg!("button-back"), to)
    }

    /// The parts that are present, with dots between them.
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
        current: T,
        label: impl Fn(T) -> Msg,
        opens: impl Fn(T) -> FleetView,
    ) -> Vec<Button> {
        all.into_iter()
            .map(|choice| {
                self.button(label(choice), opens(choice))
                    .current(choice == current)
            })
            .collect()
    }

    /// A page's numbered rows, the buttons that open them, and those of the other pages.
    pub(super) fn with_list(
        &self,
        mut card: Card,
        page: ListPage,
        rows: Vec<ListRow>,
        at_page: impl Fn(i64) -> FleetView,
    ) -> Card {
        let mut buttons = Vec::new();
        for (number, row) in (page.offset() + 1..).zip(rows) {
            if let Some(heading) = row.heading {
                card = card.line(heading);
            }
            match row.opens {
                Some(action) => {
                    card = card.line(format!("{number}\\. {}", row.text));
                    buttons.push(Button::new(number.to_string(), action));
                }
                None => card = card.line(row.text),
            }
        }
        let pages = page.buttons(at_page).into_iter().map(|button| Button {
            label: format!("‹{}›", button.label),
            ..button
        });
        card.grid(buttons).row(pages)
    }
}
