-- A condition that the queries can state in the same words for PostgreSQL.
DROP INDEX samples_outdated;
CREATE INDEX samples_outdated ON samples (at) WHERE outdated = 1;
