package core

// Catalog lists every operation, in the order in which help and the manual show them.
func Catalog() []Operation {
	return []Operation{
		Investigate, Patterns, Slots, Logs, Context, Aggregate, Query,
		Sources, Status, Indices, Mapping,
		WorldSources, WorldStatus, WorldRead, WorldSnapshot, WorldHistory, WorldShow, WorldDiff, WorldPrune,
		WebSearch, WebKeysList, WebKeysAdd, WebKeysReplace, WebKeysRemove, WebKeysTest,
		CredentialsSet, CredentialsList, CredentialsRemove, Doctor,
	}
}
