package credential

import "time"

// MaxSecretBytes bounds one secret; it has to fit a header.
const MaxSecretBytes = 16 << 10

const (
	maxRefBytes = 512
	// commandTimeout leaves time to unlock a password manager.
	commandTimeout = time.Minute
	// commandReuse keeps one investigation from asking a password manager for each request.
	commandReuse = 5 * time.Minute
)
