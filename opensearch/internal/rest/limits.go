package rest

const (
	// MaxInFlight bounds the requests that one client has open at a time.
	MaxInFlight = 4
	// MinWindow is the least index.max_result_window with which documents are read in more pages.
	MinWindow = 100
	// requestBudget and byteBudget bound what one operation sends and receives.
	requestBudget = 240
	byteBudget    = 256 << 20
	// maxBulkReply caps the replies whose size this provider chooses itself.
	maxBulkReply = 16 << 20

	maxIndexLength = 256
	maxIndexParts  = 20
	// maxNamed is how many indices or causes a message lists.
	maxNamed = 3
)
