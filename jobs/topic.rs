//! Makes a topic in which a person talks to one agent. Telegram would make a second one if asked
//! again, so a crash drops it.

use anyhow::{Context, Result};

use crate::{
    attention::{Chat, ChatAddress},
    display::card::Card,
    hub::Hub,
    store::ids::{AgentId, ChatId},
    team::Agent,
    telegram::api::BotApi,
};

pub async fn run(hub: &Hub, chat: ChatId, agent: AgentId) -> Result<()> {
    let chat = Chat::load(&mut hub.db.read(), chat).await?;
    let agent = Agent::load(&mut hub.db.read(), agent).await?;
    let telegram = hub.config.telegram.as_ref();
    let api = BotApi::new(telegram.context("a topic is in Telegram")?)?;
    let name = agent.label().plain(chat.language());
    let made = api.make_topic(chat.place.address, &name).await;
    let mut tx = hub.db.begin().await?;
    match made {
        Ok(topic) => {
            let place = ChatAddress {
                topic,
                ..chat.place
            };
            let there = Chat::open(&mut tx, chat.person, place).await?;
            let receipt = there.talk_to(&mut tx, agent.id).await?;
            there.send(&mut tx, Card::new(receipt.markdown)).await?;
        }
        Err(failure) => {
            chat.say(&mut tx, msg!("topic-not-made", cause = failure.description))
                .await?
        }
    }
    tx.commit().await
}
