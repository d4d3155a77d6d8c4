package op

import (
	"github.com/searchops-dev/searchops/core/doc"
)

// The outcomes of a check, as doctor and world status report them.
const (
	CheckOK      = "ok"
	CheckWarning = "warning"
	CheckFailed  = "failed"
	CheckSkipped = "skipped"
)

// CheckTones colours the outcomes in a table.
var CheckTones = map[string]doc.Tone{CheckOK: doc.Good, CheckWarning: doc.Alert, CheckFailed: doc.Bad, CheckSkipped: doc.Faint}
