//! Two agents and a reviewer act on the same items in a seeded order, and no line leaves unseen.
//!
//! Every line is one word that is written only once, so a page, a card and an editor are each a set
//! of lines.

use std::collections::{BTreeMap, BTreeSet};

use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use crate::support::{Answer, Client, Editor, TestHub, number};

const ROUNDS: u64 = 2;
const MOVES: usize = 150;
/// Two pages, and a task.
const ITEMS: [i64; 3] = [1, 2, 3];
const TASK: i64 = 3;

type Lines = BTreeSet<String>;
/// The accepted lines of each item that is not in the bin.
type Base = BTreeMap<i64, Lines>;

fn lines_in(text: &str) -> Vec<String> {
    let is_line = |word: &&str| {
        word.strip_prefix("line")
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    text.split_whitespace()
        .filter(is_line)
        .map(String::from)
        .collect()
}

fn shown(page: &Answer, selector: &str) -> Lines {
    lines_in(&page.text(selector)).into_iter().collect()
}

fn ids(page: &Answer, selector: &str) -> Vec<i64> {
    page.attributes(selector, "value")
        .iter()
        .map(|id| id.parse().unwrap())
        .collect()
}

fn base_of(hub: &TestHub) -> Base {
    let lines = |doc: Value| {
        lines_in(doc["content"].as_str().unwrap())
            .into_iter()
            .collect()
    };
    hub.base()
        .into_iter()
        .map(|(id, doc)| (id, lines(doc)))
        .collect()
}

struct Agent<'a> {
    editor: Editor<'a>,
    /// Each item's text as it last read or wrote it, and every line that it has ever come across.
    memory: BTreeMap<i64, Vec<String>>,
    known: Lines,
    proposal: Option<i64>,
}

#[derive(Default)]
struct Review {
    /// What the reviewer has written into each change, and not taken out again.
    written: BTreeMap<i64, Lines>,
    unticked: BTreeSet<i64>,
    /// A card that was opened some moves ago.
    held: Option<Answer>,
}

struct Game<'a> {
    hub: &'a TestHub,
    browser: Client<'a>,
    dice: StdRng,
    /// As the last accept or revert left it.
    base: Base,
    agents: [Agent<'a>; 2],
    reviews: BTreeMap<i64, Review>,
    /// An editor that was opened some moves ago, with its proposal and item.
    editing: Option<(i64, i64, Answer)>,
    struck_by_reviewer: Lines,
    accepted: Vec<i64>,
    last_line: u32,
    tally: &'a mut BTreeMap<&'static str, u32>,
}

impl Game<'_> {
    fn count(&mut self, event: &'static str) {
        *self.tally.entry(event).or_default() += 1;
    }

    fn new_line(&mut self) -> String {
        self.last_line += 1;
        format!("line{}", self.last_line)
    }

    /// Replaces a line, adds one or takes one out.
    fn edited(&mut self, mut lines: Vec<String>) -> Vec<String> {
        let at = self.dice.random_range(0..lines.len().max(1));
        match self.dice.random_range(0..5) {
            0 | 1 if !lines.is_empty() => lines[at] = self.new_line(),
            2 if lines.len() > 2 => drop(lines.remove(at)),
            _ => lines.insert(at, self.new_line()),
        }
        lines
    }

    fn agent_moves(&mut self, who: usize) {
        // An item that is being edited draws the agents to it.
        let edited = self
            .editing
            .as_ref()
            .map(|(_, item, _)| *item)
            .filter(|_| self.dice.random_bool(0.7));
        let item = edited.unwrap_or_else(|| *ITEMS.choose(&mut self.dice).unwrap());
        let (update, delete) = if item == TASK {
            ("update_task", "delete_task")
        } else {
            ("update_page", "delete_page")
        };
        let memory = self.agents[who]
            .memory
            .get(&item)
            .cloned()
            .unwrap_or_default();
        let outcome = match self.dice.random_range(0..30) {
            0..8 => {
                let text = lines_in(
                    &self.agents[who]
                        .editor
                        .tries("get_document", json!({ "id": item }))
                        .unwrap_or_default(),
                );
                self.agents[who].known.extend(text.clone());
                self.agents[who].memory.insert(item, text);
                return;
            }
            8..22 => {
                // It has one line from its memory, or from a search.
                let found = self
                    .base
                    .get(&item)
                    .cloned()
                    .unwrap_or_default()
                    .into_iter()
                    .chain(memory);
                let Some(old) = found.collect::<Vec<_>>().choose(&mut self.dice).cloned() else {
                    return;
                };
                let new = self.edited(vec![old.clone()]);
                self.agents[who]
                    .known
                    .extend(new.iter().cloned().chain([old.clone()]));
                self.agents[who].editor.tries(
                    update,
                    json!({ "id": item, "old": old, "new": new.join("\n") }),
                )
            }
            22..29 => {
                let text = self.edited(memory);
                self.agents[who].known.extend(text.clone());
                self.agents[who]
                    .editor
                    .tries(update, json!({ "id": item, "content": text.join("\n") }))
            }
            _ => self.agents[who].editor.tries(delete, json!({ "id": item })),
        };
        let result: Value = serde_json::from_str(&outcome.unwrap_or_default()).unwrap_or_default();
        if let Some(link) = result["review"].as_str() {
            let proposal = link.rsplit('/').next().unwrap().parse().unwrap();
            self.agents[who].proposal = Some(proposal);
            self.reviews.entry(proposal).or_default();
        } else if !result.is_null() {
            // A change has come to nothing, and the proposal may have gone with it.
            let waiting = self.browser.queue();
            self.agents[who]
                .proposal
                .take_if(|proposal| !waiting.contains(proposal));
        }
    }

    fn opens_editor(&mut self, proposal: i64) {
        let card = self.browser.card(proposal);
        if let Some(item) = ids(&card, "[name=edit]").choose(&mut self.dice) {
            self.editing = Some((
                proposal,
                *item,
                self.browser
                    .opens(&format!("/proposals/{proposal}/changes/{item}")),
            ));
        }
        self.reviews.get_mut(&proposal).unwrap().held = Some(card);
    }

    /// Where the editor shows both sides of a clash, the reviewer keeps both.
    fn saves(&mut self) {
        let Some((proposal, item, editor)) = self.editing.take() else {
            return;
        };
        let opened = lines_in(&editor.text("textarea"));
        let typed = self.edited(opened.clone());
        let form = editor
            .form("changes")
            .with("title", &editor.attributes("[name=title]", "value")[0]);
        let start: Lines = lines_in(&form.fields["start_content"])
            .into_iter()
            .collect();
        let answer = self
            .browser
            .submits(&form.with("content", typed.join("\r\n")));

        let struck: Lines = opened
            .into_iter()
            .chain(start.clone())
            .filter(|line| !typed.contains(line))
            .collect();
        self.struck_by_reviewer.extend(struck.clone());
        let own: Lines = typed
            .into_iter()
            .filter(|line| !start.contains(line))
            .collect();
        if answer.status == 303 {
            let written = self
                .reviews
                .get_mut(&proposal)
                .unwrap()
                .written
                .entry(item)
                .or_default();
            *written = &(&*written - &struck) | &own;
            return self.count("saved");
        }
        assert!(
            own.is_subset(&shown(&answer, "textarea")),
            "typed words are lost: {own:?}"
        );
        if answer.text("textarea").contains('▼') {
            self.count("clashed in the editor");
            self.editing = Some((proposal, item, answer));
        }
    }

    fn ticks(&mut self, proposal: i64) {
        let card = self.browser.card(proposal);
        let Some(item) = ids(&card, "[name=take]:not([disabled])")
            .choose(&mut self.dice)
            .copied()
        else {
            return;
        };
        let review = self.reviews.get_mut(&proposal).unwrap();
        let mut form = card.form("accept").with("offered", item);
        form.action = format!("/proposals/{proposal}/ticks");
        if review.unticked.remove(&item) {
            form = form.with("take", item);
        } else {
            review.unticked.insert(item);
        }
        // The card that they hold is the one on which they tick.
        review.held = None;
        assert_eq!(self.browser.submits(&form).status, 204);
    }

    /// Returns whether it was taken.
    fn accepts(&mut self, who: usize, proposal: i64) -> bool {
        let held = self.reviews.get_mut(&proposal).unwrap().held.take();
        let card = held.unwrap_or_else(|| self.browser.card(proposal));
        let ticked = ids(&card, "[name=take][checked]");
        if self.browser.takes(&card, &ticked).status != 303 {
            self.count("accept refused");
            return false;
        }
        let before = self.must_have_shown(&card);
        let after = self.base.clone();
        for item in ITEMS
            .iter()
            .filter(|item| self.reviews[&proposal].unticked.contains(item))
        {
            assert_eq!(
                before.get(item),
                after.get(item),
                "an unticked change was applied"
            );
            *self.tally.entry("left out").or_default() += 1;
        }
        for (item, lines) in after.iter().filter(|(item, _)| ticked.contains(item)) {
            let unread =
                &(&(&before[item] - lines) - &self.agents[who].known) - &self.struck_by_reviewer;
            assert!(
                unread.is_empty(),
                "an agent has removed what it never read: {unread:?}"
            );
            let written = self.reviews[&proposal]
                .written
                .get(item)
                .cloned()
                .unwrap_or_default();
            let unseen = &(&written - lines) - &shown(&card, &format!("#change-{item} del"));
            assert!(
                unseen.is_empty(),
                "the reviewer's lines are gone unseen: {unseen:?}"
            );
        }
        self.count("accepted");
        self.accepted.push(proposal);
        self.agents[who].proposal = None;
        true
    }

    fn reverts(&mut self) -> bool {
        let Some(proposal) = self.accepted.pop() else {
            return false;
        };
        let page = self.browser.opens(&format!("/proposals/{proposal}/revert"));
        if page.texts("main form").is_empty() {
            return false;
        }
        assert_eq!(self.browser.submits(&page.form("revert")).status, 303);
        self.must_have_shown(&page);
        self.count("reverted");
        true
    }

    /// Every line that has left the base since it was last read is struck out on this page. Returns
    /// the base as it was.
    #[track_caller]
    fn must_have_shown(&mut self, page: &Answer) -> Base {
        let before = std::mem::replace(&mut self.base, base_of(self.hub));
        for (item, lines) in &before {
            let gone = lines - &self.base.get(item).cloned().unwrap_or_default();
            let struck = shown(
                page,
                &format!("#change-{item} > .diff del, #change-{item} > .tools del"),
            );
            assert!(
                gone.is_subset(&struck),
                "accepted lines are gone unseen: {:?}",
                &gone - &struck
            );
        }
        before
    }

    /// A card has every line that the reviewer wrote, kept or struck out, and none of their ticks
    /// has come back.
    fn checks_card(&mut self, proposal: i64) {
        let card = self.browser.card(proposal);
        let review = &self.reviews[&proposal];
        assert!(
            ids(&card, "[name=take][checked]")
                .iter()
                .all(|item| !review.unticked.contains(item))
        );
        for (item, written) in &review.written {
            let unseen = written - &shown(&card, &format!("#change-{item} :is(ins, del)"));
            assert!(
                unseen.is_empty(),
                "the reviewer's lines are not on the card: {unseen:?}"
            );
        }
        for (selector, event) in [(".stale", "stale"), (".lost", "shown as lost")] {
            if !card.texts(selector).is_empty() {
                self.count(event);
            }
        }
    }

    fn plays_a_move(&mut self) {
        let who = self.dice.random_range(0..2);
        let mut has_written = false;
        match (self.dice.random_range(0..40), self.agents[who].proposal) {
            (0..7, _) if self.editing.is_some() => self.saves(),
            (0..7, Some(proposal)) => self.opens_editor(proposal),
            (7..11, Some(proposal)) => {
                self.opens_editor(proposal);
                self.saves();
            }
            (11..14, Some(proposal)) => self.ticks(proposal),
            (14..18, Some(proposal)) => has_written = self.accepts(who, proposal),
            (18..20, _) => has_written = self.reverts(),
            _ => self.agent_moves(who),
        }
        for agent in (0..2).filter(|agent| has_written || *agent == who) {
            if let Some(proposal) = self.agents[agent].proposal {
                self.checks_card(proposal);
            }
        }
    }
}

fn starting_text(first: u32) -> String {
    (first..first + 4)
        .map(|number| format!("line{number}\n"))
        .collect()
}

#[test]
fn every_accepted_or_reviewed_line_stays_or_is_shown_as_removed() {
    let mut tally = BTreeMap::new();
    for round in 0..ROUNDS {
        let hub = TestHub::start();
        hub.imports(&[
            ("One.md", &starting_text(100)),
            ("Two.md", &starting_text(200)),
        ]);
        let browser = hub.browser();
        hub.editor().calls(
            "create_task",
            json!({ "title": "Three", "content": starting_text(300) }),
        );
        browser.accepts(browser.first());
        let agent = |_| Agent {
            editor: hub.editor(),
            memory: BTreeMap::new(),
            known: Lines::new(),
            proposal: None,
        };
        let mut game = Game {
            hub: &hub,
            browser,
            dice: StdRng::seed_from_u64(number("TEST_SEED", 8420) + round),
            base: base_of(&hub),
            agents: [0, 1].map(agent),
            reviews: BTreeMap::new(),
            editing: None,
            struck_by_reviewer: Lines::new(),
            accepted: Vec::new(),
            last_line: 399,
            tally: &mut tally,
        };
        (0..MOVES).for_each(|_| game.plays_a_move());
        assert_eq!(
            base_of(&hub),
            game.base,
            "the base has changed with no accept or revert"
        );
    }

    println!("{tally:?}");
    for event in [
        "saved",
        "accepted",
        "accept refused",
        "left out",
        "reverted",
        "stale",
        "shown as lost",
    ] {
        assert!(tally.contains_key(event), "never {event}: {tally:?}");
    }
}
