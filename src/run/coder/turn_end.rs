//! What follows when a coding engine has ended its turn: the run's end, or another turn.

use anyhow::Result;

use super::SEND_FILE;
use crate::{
    run::{
        RunFailure, RunStop,
        calls::ERROR,
        details,
        driver::{Driver, Flow},
    },
    store::Tx,
};

/// How many files of an engine's outbox are sent after one turn.
pub(super) const MAX_FILES: usize = 10;
const NO_ANSWER: &str =
    "[Your turn ended with no answer. Finish the work, and say what is done and what is not.]";

impl Driver<'_> {
    /// Ends the run with the engine's answer. A detail, the reason for a refusal, or a first empty
    /// answer begins another turn instead.
    pub(super) async fn end_coder_turn(&mut self) -> Flow {
        self.run.calls_left -= 1;
        let mut tx = self.begin().await?;
        self.mail_what_failed(&mut tx).await?;
        let answer = self.final_words();
        let is_silent = answer.is_empty() && !details::has_unread(&mut tx, &self.run).await?;
        self.session.was_silent = is_silent && !self.session.was_silent;
        if self.session.was_silent {
            details::send(&mut tx, &self.run, NO_ANSWER).await?;
        }
        self.session.save(&mut tx, self.run.id).await?;
        let inputs = details::deliver(&mut tx, &self.run).await?;
        if inputs.is_empty() {
            let stop = if answer.is_empty() {
                RunStop::Failed(RunFailure::Silent)
            } else {
                RunStop::Answered(answer)
            };
            return self.stop(tx, stop).await;
        }
        self.transcript.entries.extend(inputs);
        self.is_prepared = false;
        self.go_on(tx).await
    }

    /// Tells the engine of a last request that was refused, and of files that were not sent.
    async fn mail_what_failed(&self, tx: &mut Tx) -> Result<()> {
        if let Some((_, answer)) = self.last_permission()
            && let Some(reason) = answer.strip_prefix(ERROR)
        {
            let news = format!(
                "[Your last request was refused. {reason} Finish without it, or say what is left undone.]"
            );
            details::send(tx, &self.run, &news).await?;
        }
        let causes = self.why_files_are_unsent();
        if !causes.is_empty() {
            let causes = causes.join(" ");
            let news = format!(
                "[Not all of outbox/ was sent. {causes} Mend that, or say so. Give your whole answer again.]"
            );
            details::send(tx, &self.run, &news).await?;
        }
        Ok(())
    }

    fn why_files_are_unsent(&self) -> Vec<String> {
        let sendings = self
            .transcript
            .calls()
            .into_iter()
            .filter(|(call, _)| call.name == SEND_FILE);
        let mut causes: Vec<String> = sendings
            .filter_map(|(_, result)| result?.strip_prefix(ERROR))
            .map(String::from)
            .collect();
        let left_over = self.session.left_over;
        if left_over > 0 {
            causes.push(format!(
                "{left_over} files are over the limit of {MAX_FILES} at a time: pack them in one archive."
            ));
        }
        causes
    }

    /// What the engine wrote after its last tool call. What it wrote before that is narration.
    fn final_words(&self) -> String {
        let mut entries = self.transcript.entries.iter().rev();
        let last_reply = entries.find_map(|entry| entry.body.as_reply());
        last_reply
            .map(|reply| reply.text.clone())
            .unwrap_or_default()
    }
}
