//! The soak: real processes under a mix of all kinds of input, while they are killed and all around
//! them fails. `.ci/soak` runs it on both databases. `TEST_SEED` chooses the inputs and the faults,
//! and `TEST_KILLS` its length.

mod audit;
mod faults;
mod people;

use std::{
    sync::atomic::{AtomicBool, Ordering::Relaxed},
    thread::sleep,
    time::Duration,
};

use rand::{Rng, SeedableRng, rngs::StdRng};

use self::{
    faults::{Fault, Hubs},
    people::{PEOPLE, People},
};
use crate::support::*;

/// Between two other faults.
const KILLS_A_FAULT: u64 = 2;
/// Of the heap, over the second half of a stretch with no kill.
const MAX_GROWTH_MB: f64 = 3.0;

fn pause(random: &mut StdRng, millis: std::ops::Range<u64>) {
    sleep(Duration::from_millis(random.random_range(millis)));
}

/// Ends the people's threads, also when the test fails.
struct Ending<'a>(&'a AtomicBool);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

#[test]
#[ignore = "needs a disk that it may fill: see .ci/soak"]
fn nothing_is_lost_repeated_or_stranded() {
    let seed = number("TEST_SEED", 8420);
    let kills = number("TEST_KILLS", 20);
    let disk = tempfile::tempdir_in(std::env::var("TEST_SMALL_DISK").unwrap()).unwrap();
    let owners: Vec<String> = (OWNER..OWNER + PEOPLE).map(|id| id.to_string()).collect();
    let world = World::default()
        .with("ADJUTANT_OWNERS", owners.join(","))
        .with("ADJUTANT_HOME", disk.path().join("home").display());
    world.set("ADJUTANT_MODEL_PRICE", "0.001,0.001");
    let hubs = Hubs::start(&world, disk.path());
    let people = People::sign_in(&world, &hubs);
    let mut random = StdRng::seed_from_u64(seed);
    let has_ended = AtomicBool::new(false);
    let mut faults = Fault::all(&world).into_iter().cycle();

    let memory = std::thread::scope(|threads| {
        let _ending = Ending(&has_ended);
        threads.spawn(|| {
            let mut random = StdRng::seed_from_u64(seed + 1);
            while !has_ended.load(Relaxed) {
                people.send_something(&mut random);
                pause(&mut random, 50..350);
            }
        });
        threads.spawn(|| {
            while !has_ended.load(Relaxed) {
                people.do_their_part();
                sleep(Duration::from_millis(100));
            }
        });
        for kill in 0..kills {
            pause(&mut random, 0..1_800);
            hubs.kill_one(&mut random);
            if kill % KILLS_A_FAULT == 0 {
                hubs.suffer(faults.next().unwrap(), &people, &mut random);
            }
        }
        hubs.calm(&people);
        // A kill starts the memory again, so it is watched over a stretch of the same load with
        // none.
        [(); 2].map(|()| {
            let wanted = people.count() + 100 + kills as usize * 3;
            while people.count() < wanted {
                hubs.keep_running();
                pause(&mut random, 100..200);
            }
            hubs.heaps()
        })
    });

    audit::wait_for_rest(&world, &people);
    let outcome = audit::check(&world, &people);
    let database = if world.is_on_postgres() {
        "PostgreSQL"
    } else {
        "SQLite"
    };
    println!(
        "{database}: {kills} kills, {} other faults; {outcome}; heaps {:.1?} then {:.1?} MB",
        kills.div_ceil(KILLS_A_FAULT),
        memory[0],
        memory[1]
    );
    assert!(
        memory[0]
            .iter()
            .zip(&memory[1])
            .all(|(before, after)| after - before < MAX_GROWTH_MB)
    );
}
