package mapping

import "time"

const (
	// Lifetime lets the calls of one investigation share what they learnt of an
	// index, while a rollover or a new field is still noticed soon.
	Lifetime = 5 * time.Second
	// maxLayouts bounds the groups of indices, each of which costs its own requests.
	maxLayouts = 12
	// maxRoleFields is how many fields are considered for a role.
	maxRoleFields = 6
	// usageSample documents of each shard show which of those fields are in use.
	usageSample      = 1000
	maxUsageSearches = 2 * maxLayouts
	// maxLevelNumbers is how many distinct numbers decide a level scale.
	maxLevelNumbers = 50
	usualClock      = "@timestamp"
)
