-- `passed_from` is whose it was before it was first passed on. `last_handling` is what Undo takes back.
ALTER TABLE decisions ADD COLUMN passed_from BIGINT REFERENCES people (id);
ALTER TABLE decisions ADD COLUMN last_handling TEXT;

-- Set while `searched` lacks some of the words that the filter looks for.
ALTER TABLE decisions ADD COLUMN needs_indexing BOOLEAN NOT NULL DEFAULT FALSE;
UPDATE decisions SET needs_indexing = TRUE;
CREATE INDEX decisions_unindexed ON decisions (id) WHERE needs_indexing;

-- The lines that a card names once they are no longer in the change.
ALTER TABLE changes ADD COLUMN traces TEXT NOT NULL DEFAULT '{}';

-- A row outlasts its change, so that one which is proposed again is still unticked.
CREATE TABLE unticked (
    proposal_id BIGINT NOT NULL REFERENCES proposals (id),
    item_id BIGINT NOT NULL,
    PRIMARY KEY (proposal_id, item_id)
);
