//! Posts a notice to an owner's outside address.

use anyhow::Result;

use crate::{
    attention::notice_webhook::NoticePost, hub::Hub, store::ids::PostId, team::Person,
    wording::locale::Msg,
};

pub async fn run(hub: &Hub, id: PostId) -> Result<()> {
    let _reader = hub.readers.acquire().await?;
    let conn = &mut hub.db.read();
    let Some(post) = NoticePost::find(conn, id).await? else {
        return Ok(());
    };
    let person = Person::load(conn, post.person_id).await?;
    let address = person.notification_prefs.outside.as_ref();
    let outcome = match address.filter(|_| !person.removed) {
        Some(to) => {
            hub.fetcher
                .post(&to.url, post.headers(to, conn.now), post.body.clone())
                .await
        }
        None => Ok(()),
    };
    let mut tx = hub.db.begin().await?;
    post.settle(&mut tx, person, outcome.map_err(Msg::of_error))
        .await?;
    tx.commit().await
}
