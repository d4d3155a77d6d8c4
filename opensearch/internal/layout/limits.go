package layout

import "time"

const (
	// capsLifetime lets the calls of one investigation share the field lists,
	// while a rollover or a new field is still noticed soon.
	capsLifetime = 5 * time.Second
	// maxLayouts bounds the groups of indices, each of which costs its own requests.
	maxLayouts = 12
	// maxPlayers is how many fields are considered for a role.
	maxPlayers = 6
	// usageSample documents of each shard show which of those fields are in use.
	usageSample = 1000
	// maxLevelNumbers is how many distinct numbers decide a level scale.
	maxLevelNumbers = 50
	// A comb leaves about combedEvents, and takes at least one bucket in maxCombGap.
	combedEvents = 20_000
	maxCombGap   = 12
	// A shard with fewer than minCombedShard events spends more on the comb's ranges than it saves.
	minCombedShard = 10_000
	// fetchPage is how many named documents one request asks for.
	fetchPage = 1000
	// maxDepth bounds the nesting that is taken apart in a document.
	maxDepth = 32
)
