-- A contact's name, address and number without case or accents. A search reads the index alone.
ALTER TABLE contacts ADD COLUMN findable TEXT NOT NULL DEFAULT '';
DROP INDEX contacts_by_workspace;
CREATE INDEX contacts_by_workspace ON contacts (workspace_id, id, findable);
