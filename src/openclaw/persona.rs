//! `SOUL.md` as the assistant's instructions, and `IDENTITY.md` as its name and emoji.

use anyhow::Result;

use super::{Move, report::MovedThing};
use crate::{
    accounting::audit::Actor,
    store::{Tx, ids::AgentId},
    team::{Agent, MAX_INSTRUCTIONS, ProfileField},
    text,
    wording::locale::Msg,
};

/// How the lines of the stock file begin that are about OpenClaw's own files.
const ITS_OWN_LINES: [&str; 7] = [
    "# SOUL.md",
    "## Continuity",
    "## Related",
    "Each session, you wake",
    "If you change this file",
    "_This file is yours",
    "Save this file",
];

impl Move<'_> {
    pub(super) async fn take_persona(&mut self, tx: &mut Tx, by: &Actor) -> Result<()> {
        let mut assistant = Agent::load(tx, AgentId::ASSISTANT).await?;
        let before = assistant.form();
        self.take_soul(&mut assistant)?;
        self.take_name(tx, &mut assistant).await?;
        if assistant.form() != before {
            assistant.save(tx, by).await?;
        }
        Ok(())
    }

    fn take_soul(&mut self, assistant: &mut Agent) -> Result<()> {
        let soul = without_its_own(&self.without_keys("SOUL.md")?);
        let kept = text::clip(&soul, MAX_INSTRUCTIONS);
        let own = &mut assistant.profile.0.instructions;
        if soul.is_empty() {
            return Ok(());
        } else if *own == kept {
            self.report.present(MovedThing::Persona, "");
        } else if !own.is_empty() {
            self.report
                .left(MovedThing::Persona, "", msg!("openclaw-has-own"));
        } else if kept == soul {
            *own = soul;
            self.report.taken(MovedThing::Persona, "");
        } else {
            *own = kept.into();
            let note = msg!("openclaw-cut", limit = MAX_INSTRUCTIONS);
            self.report.noted(MovedThing::Persona, "", note);
        }
        Ok(())
    }

    async fn take_name(&mut self, tx: &mut Tx, assistant: &mut Agent) -> Result<()> {
        let identity = self.source.text_of("IDENTITY.md")?;
        let field = |label: &str| {
            let in_settings = self.source.agent["identity"][label].as_str();
            // Set-up writes the agent's id where its name will be.
            field_of(&identity, label).or(in_settings.filter(|name| *name != "main"))
        };
        let Some(name) = field("name") else {
            if !identity.is_empty() {
                self.report
                    .left(MovedThing::File, "IDENTITY.md", msg!("openclaw-blank"));
            }
            return Ok(());
        };
        let name = name.split_whitespace().collect::<Vec<_>>().join("-");
        if assistant.name == name {
            self.report.present(MovedThing::Name, name);
        } else if assistant.name != "Adjutant" || Agent::named(tx, &name).await?.is_some() {
            self.report
                .left(MovedThing::Name, name, msg!("openclaw-has-own"));
        } else if let Err(error) = assistant.edit(tx, ProfileField::Name, &name).await {
            self.report
                .left(MovedThing::Name, name, Msg::of_error(error));
        } else {
            if let Some(emoji) = field("emoji") {
                // Words in its place are passed over, and the report shows the name without one.
                let _ = assistant.edit(tx, ProfileField::Emoji, emoji).await;
            }
            let label = format!("{} {name}", assistant.profile.emoji);
            self.report.taken(MovedThing::Name, label);
        }
        Ok(())
    }
}

/// The value in a line such as `- **Name:** Clawd`, or in the line under it, unless that is a hint.
fn field_of<'a>(identity: &'a str, label: &str) -> Option<&'a str> {
    let fields = pattern!(r"(?m)^[-*] +\**(\w+)\**:\**(?:[ \t]*\n[ \t]+|[ \t]*)(.*)$");
    let mut fields = fields.captures_iter(identity);
    let field = fields.find(|field| field[1].eq_ignore_ascii_case(label))?;
    let value = field.get(2)?.as_str().trim_matches(['*', '_', ' ']);
    (!value.is_empty() && !value.starts_with('(')).then_some(value)
}

fn without_its_own(soul: &str) -> String {
    let is_its_own = |line: &str| {
        line.contains("](/concepts/") || ITS_OWN_LINES.iter().any(|start| line.starts_with(start))
    };
    let lines = soul.lines().filter(|line| !is_its_own(line));
    let kept = lines.collect::<Vec<_>>().join("\n");
    pattern!(r"\n{3,}").replace_all(kept.trim(), "\n\n").into()
}
