package logfile

import (
	"testing"

	"github.com/searchops-dev/searchops/core/logs"
)

func TestAMessageThatIsOnlyASecretIsNotCalledVaried(t *testing.T) {
	inFolder(t, "app.log", "2026-03-10T10:15:34Z ERROR AKIA"+"QWERTYUIOPASDFGH\n")
	for _, tallyBytes := range []int64{1 << 20, 1} { // in one pass and in two
		p := open(t, paths("app.log"))
		p.budget.TallyBytes = tallyBytes
		census := must(p.Census(t.Context(), logs.CensusRequest{}))
		warned(t, census.Coverage, "no_pattern", "1 event with no pattern")
		equal(t, 1, len(census.Warnings))
	}
}
