package safehttp

import "time"

// What a client uses when its options leave it open.
const (
	DefaultTimeout  = 15 * time.Second
	DefaultMaxBytes = 4 << 20
	defaultAttempts = 3
)

const (
	connectTimeout = 10 * time.Second
	idleTimeout    = 45 * time.Second
	idlePerHost    = 8
	maxHeaderBytes = 256 << 10
	// maxErrorBytes is how much is read of an answer that is not a success.
	maxErrorBytes  = 256 << 10
	maxDetailRunes = 300

	// reloadInterval is the least time between two readings of AWS credentials that may still be good.
	reloadInterval = 10 * time.Second

	firstBackoff = 200 * time.Millisecond
	// maxRetryWait: a server that asks for more patience is reported instead.
	maxRetryWait = 3 * time.Second
)
