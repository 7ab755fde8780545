//! Where the words in a call may have come from: the person, the model, or someone else's text.

use anyhow::Result;
use url::Url;

use super::{
    CallEvidence, Caller, ChangeContent, RegisteredTool, ToolSubject, own_words::OwnWords,
};
use crate::{
    chat::memory::Memory,
    engine::ToolCall,
    fetch,
    run::{AddressSource, Exposure, RunOrigin},
    store::Conn,
};

impl Caller<'_> {
    /// What the model has in front of it. A chat's instructions hold what the person asked it to
    /// remember, which counts once outside text is there too.
    pub(super) async fn exposure(&self, conn: &mut Conn) -> Result<Exposure> {
        let exposure = self.run.visible_exposure(conn).await?;
        if exposure.outside && self.is_private_chat() {
            let memories = Memory::all_of(conn, self.chat.person.id).await?;
            if !memories.is_empty() {
                return Ok(Exposure::BOTH);
            }
        }
        Ok(exposure)
    }

    /// What a task takes on with these words. They could hand it an address that this run would
    /// have to ask about.
    pub(super) async fn exposure_passed_with(
        &self,
        conn: &mut Conn,
        words: &str,
    ) -> Result<Exposure> {
        let addresses = fetch::addresses_in(words);
        if !addresses.is_empty() {
            let retold = self.run.retold(conn).await?;
            for address in addresses.iter().filter(|address| retold.names(address)) {
                if !self.run.was_given(conn, address, address_source).await? {
                    return Ok(Exposure::BOTH);
                }
            }
        }
        self.exposure(conn).await
    }

    /// Whether the model has composed this address, and could have been made to put private text
    /// in it.
    pub(super) async fn could_leak_through(&self, conn: &mut Conn, address: &Url) -> Result<bool> {
        let may_carry = self.exposure(conn).await? == Exposure::BOTH
            || self.run.retold(conn).await?.names(address);
        if !may_carry {
            return Ok(false);
        }
        Ok(!self.run.was_given(conn, address, address_source).await?)
    }

    /// Whether a change can only be the person's own: their message asks for it, or no outside text
    /// is in sight and it copies none that was retold.
    pub(super) async fn is_persons_wish(
        &self,
        conn: &mut Conn,
        content: &ChangeContent,
    ) -> Result<bool> {
        if !matches!(*self.run.origin, RunOrigin::Person) {
            return Ok(false);
        }
        if self.run.exposure(conn).await?.outside {
            return Ok(false);
        }
        let message = OwnWords::of(&self.run.inputs(conn).await?);
        let is_asked_for = match content {
            ChangeContent::Unknown => false,
            ChangeContent::Address(typed) => {
                self.run.was_typed(conn, &fetch::address(typed)?).await?
            }
            ChangeContent::Fact(fact) => message.dictate(fact),
            ChangeContent::Reminder(_) => message.ask_for_reminder(),
            ChangeContent::Instruction(instruction) => message.ask_for_run(instruction),
            ChangeContent::City(city) => message.contain(city),
        };
        if is_asked_for {
            return Ok(true);
        }
        if self.run.visible_exposure(conn).await?.outside {
            return Ok(false);
        }
        match content {
            // What an earlier answer has retold of a page is still the page's.
            ChangeContent::Fact(words)
            | ChangeContent::Reminder(words)
            | ChangeContent::Instruction(words) => {
                let retold = self.run.retold(conn).await?;
                Ok(!message.is_addition_copied(words, &retold.answers))
            }
            ChangeContent::City(_) | ChangeContent::Address(_) | ChangeContent::Unknown => Ok(true),
        }
    }
}

/// How a call's result can vouch for an address, by its tool's declaration.
fn address_source(call: &ToolCall) -> Option<AddressSource<'_>> {
    let tool = RegisteredTool::named(&call.name)?;
    match tool.evidence? {
        CallEvidence::Answer => Some(AddressSource::Answer),
        CallEvidence::KnownAddresses => {
            let fetched = match tool.subject {
                ToolSubject::Address(_) => tool.subject.of(call),
                ToolSubject::Text(_) | ToolSubject::None => None,
            };
            Some(AddressSource::Outside { fetched })
        }
        CallEvidence::EarlierMessage | CallEvidence::Plans | CallEvidence::Reminder => None,
    }
}
