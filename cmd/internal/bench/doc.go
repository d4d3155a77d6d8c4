// Package bench times the built program beside its peers, whole process against
// whole process and in turns, so that each ratio comes from one run:
//
//	go test ./cmd/internal/bench -bench . -benchtime 7x -timeout 30m
//
// -large 20000000 makes the large inputs ten times their usual size.
// A comparison is skipped without its peer: duckdb or lnav on PATH, or a test
// cluster at $SEARCHOPS_TEST_OPENSEARCH_URL, in which it makes and deletes an index.
package bench
