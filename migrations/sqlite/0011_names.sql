-- Tables and columns take the names that the code uses for them.
ALTER TABLE chats RENAME COLUMN awaited TO pending_prompt;
ALTER TABLE connections RENAME COLUMN trouble TO last_error;
ALTER TABLE decisions RENAME COLUMN content TO content_digest;
ALTER TABLE decisions RENAME COLUMN matter TO content;
ALTER TABLE decisions RENAME COLUMN sameness TO dedup_key;
ALTER TABLE notices RENAME COLUMN sameness TO dedup_key;
ALTER TABLE notices RENAME COLUMN fate TO outcome;
ALTER TABLE people RENAME COLUMN habits TO notification_prefs;
ALTER TABLE runs RENAME COLUMN trouble TO retry_state;
ALTER TABLE spending RENAME COLUMN purse TO budget;
ALTER TABLE tasks RENAME COLUMN duty TO purpose;
ALTER TABLE triggers RENAME COLUMN errand TO job;
ALTER TABLE triggers RENAME COLUMN muffled TO digest_only;
ALTER TABLE triggers RENAME COLUMN thinned TO rate_reduced;
ALTER TABLE chores RENAME TO knowledge_jobs;
ALTER TABLE mail RENAME TO run_details;
ALTER TABLE parcels RENAME TO pending_messages;
