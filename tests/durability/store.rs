use adjutant::testing::{
    config, sql,
    store::{Db, Priority},
    time::clock::Clock,
};
use futures::future::join_all;
use rand::{Rng, SeedableRng, rngs::StdRng};

use crate::support::*;

/// The fates that end in a commit.
const STORED: [u32; 3] = [2, 4, 5];

/// True when the write was committed, which a reader must then see.
async fn write(db: &Db, name: String, outcome: u32) -> bool {
    let insert = || sql!("INSERT INTO facts (name, value) VALUES ($1, '')", name);
    let priority = match name.chars().last() {
        Some('7') => Priority::Urgent,
        Some('1' | '2' | '3') => Priority::Background,
        _ => Priority::Normal,
    };
    let mut tx = db.begin_as(priority).await.unwrap();
    insert().run(&mut tx).await.unwrap();
    match outcome {
        0 => return false,
        1 => return insert().run(&mut tx).await.is_ok(),
        2 => {
            let savepoint = tx.savepoint("test").await.unwrap();
            sql!("DELETE FROM facts").run(&mut tx).await.unwrap();
            tx.rollback_to(savepoint).await.unwrap();
        }
        // An error that is swallowed fails its own writer, and nobody else.
        3 => {
            insert().run(&mut tx).await.unwrap_err();
            return tx.commit().await.is_ok();
        }
        _ => {}
    }
    tx.commit().await.unwrap();
    sql!("SELECT count(*) FROM facts WHERE name = $1", name)
        .value::<i64>(&mut db.read())
        .await
        .unwrap()
        == 1
}

#[test]
fn writers_that_share_a_commit_keep_their_own_fates() {
    let world = World::default();
    let mut random = StdRng::seed_from_u64(8420);
    let config = world.config();
    config::make_home(&config.home).unwrap();
    let runtime = tokio::runtime::Runtime::new().unwrap();
    let db = runtime
        .block_on(Db::open(&config.database, Clock::System))
        .unwrap();

    let mut wanted = Vec::new();
    for round in 0..30 {
        let writers = 0..random.random_range(1..70);
        let outcomes: Vec<(String, u32)> = writers
            .map(|n| (format!("{round:02}.{n:02}"), random.random_range(0..6)))
            .collect();
        let seen = runtime.block_on(join_all(
            outcomes
                .iter()
                .map(|(name, outcome)| write(&db, name.clone(), *outcome)),
        ));
        assert_eq!(
            seen,
            outcomes
                .iter()
                .map(|(_, outcome)| STORED.contains(outcome))
                .collect::<Vec<_>>()
        );
        wanted.extend(
            outcomes
                .into_iter()
                .filter(|(_, outcome)| STORED.contains(outcome))
                .map(|(name, _)| (name,)),
        );
    }

    assert_eq!(
        world.rows::<(String,)>(sql!("SELECT name FROM facts ORDER BY name")),
        wanted
    );
}
