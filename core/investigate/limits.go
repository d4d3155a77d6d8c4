package investigate

// The size of a package.
const (
	// DefaultEvidence and MaxEvidence bound Request.MaxEvidence.
	DefaultEvidence = 12
	MaxEvidence     = 200
)
