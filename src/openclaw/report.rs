//! What a move has taken, what the hub had already, and what it has left and why.

use crate::{text, wording::locale::Msg};

text_enum! {
    /// A kind of thing that OpenClaw keeps.
    pub enum MovedThing {
        Persona, Name, Facts, Notes, Schedule, Skill, Model, Fallback, Server, Key, Agent, Channel,
        Settings, Workspace, File, Conversations,
    }
}

#[derive(Default)]
pub(super) struct MoveReport {
    taken: Vec<Msg>,
    present: Vec<Msg>,
    left: Vec<Msg>,
}

fn named(thing: MovedThing, name: impl ToString) -> Msg {
    let name = text::line(&text::reveal_invisible(&name.to_string()), 100);
    msg!("openclaw-thing", thing = thing, name = name)
}

fn explained(thing: Msg, why: Msg) -> Msg {
    msg!("openclaw-explained", thing = thing, why = why)
}

impl MoveReport {
    pub fn taken(&mut self, thing: MovedThing, name: impl ToString) {
        self.taken.push(named(thing, name));
    }

    /// Taken, with something to say of it.
    pub fn noted(&mut self, thing: MovedThing, name: impl ToString, note: Msg) {
        self.taken.push(explained(named(thing, name), note));
    }

    pub fn present(&mut self, thing: MovedThing, name: impl ToString) {
        self.present.push(named(thing, name));
    }

    /// For things that are many, and have no names.
    pub fn counted(&mut self, thing: MovedThing, taken: usize, present: usize) {
        if taken > 0 {
            self.taken(thing, taken);
        }
        if present > 0 {
            self.present(thing, present);
        }
    }

    pub fn left(&mut self, thing: MovedThing, name: impl ToString, why: Msg) {
        self.left.push(explained(named(thing, name), why));
    }

    pub fn lines(self, is_applied: bool) -> Vec<Msg> {
        let next = match self.taken.is_empty() {
            true => msg!("openclaw-nothing-new"),
            false => msg!("openclaw-next", is_applied = is_applied),
        };
        let groups = [
            (msg!("openclaw-taken", is_applied = is_applied), self.taken),
            (msg!("openclaw-present"), self.present),
            (msg!("openclaw-left"), self.left),
        ];
        let mut lines = Vec::new();
        for (heading, things) in groups {
            if !things.is_empty() {
                lines.push(heading);
                lines.extend(
                    things
                        .into_iter()
                        .map(|thing| msg!("openclaw-row", thing = thing)),
                );
            }
        }
        lines.push(next);
        lines
    }
}
