package logfile

import (
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestAMessageThatIsOnlyASecretIsNotCalledVaried(t *testing.T) {
	inFolder(t, "app.log", "2026-03-10T10:15:34Z ERROR AKIA"+"QWERTYUIOPASDFGH\n")
	census := must(open(t, paths("app.log")).Census(t.Context(), logs.CensusRequest{}))
	warned(t, census.Coverage, "no_pattern", "1 event with no pattern")
	equal(t, 1, len(census.Warnings))
}
