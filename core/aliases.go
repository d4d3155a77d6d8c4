package core

import (
	"github.com/searchops-dev/searchops/core/op"
	"github.com/searchops-dev/searchops/core/query"
	"github.com/searchops-dev/searchops/core/session"
	"github.com/searchops-dev/searchops/core/websearch"
	"github.com/searchops-dev/searchops/core/world"
)

// Old names, until the console and the MCP server have moved to the new ones.

//revive:disable:exported

type Op[I any, O op.Result] = op.Op[I, O]
type Operation = op.Operation
type Result = op.Result
type Values = op.Values

var Encode = op.Encode
var Failure = op.Failure
var InputSchema = op.InputSchema
var ResultSchema = op.ResultSchema

const AgentBudget = op.AgentBudget

type Session = session.Session
type Connect = session.Connect
type Stream = session.Stream

const StreamPath = session.StreamPath
const InvestigateWindow = session.InvestigateWindow

var NewSession = session.New

type Scope = query.Scope

const AllLevels = query.AllLevels

type Condition = query.Condition

var ParseCondition = query.ParseCondition
var FormatTime = query.FormatTime
var FormatSpan = query.FormatDuration
var WorldSources = world.SourcesOp
var WorldStatus = world.StatusOp
var WorldRead = world.ReadOp
var WorldSnapshot = world.SnapshotOp
var WorldHistory = world.HistoryOp
var WorldShow = world.ShowOp
var WorldDiff = world.DiffOp

type WorldSourcesInput = world.SourcesInput
type WorldSourcesResult = world.SourcesResult
type WorldStatusInput = world.StatusInput
type WorldReadInput = world.ReadInput
type WorldHistoryInput = world.HistoryInput
type WorldHistoryResult = world.HistoryResult
type WorldShowInput = world.ShowInput
type WorldDiffInput = world.DiffInput
type WorldSeries = world.Series
type WorldEndpoint = world.EndpointInfo

const FreshRead = world.FreshRead

var WebSearch = websearch.SearchOp

type WebSearchInput = websearch.SearchInput
type WebKeysResult = websearch.KeysResult
type WebKeysTestResult = websearch.KeysTestResult

var WebKeysList = websearch.KeysListOp
var WebKeysAdd = websearch.KeysAddOp
var WebKeysReplace = websearch.KeysReplaceOp
var WebKeysRemove = websearch.KeysRemoveOp
var WebKeysTest = websearch.KeysTestOp

type WebKeyAddInput = websearch.KeyAddInput
type WebKeyChangeInput = websearch.KeyChangeInput
type WebKeyTestInput = websearch.KeyTestInput

var Glimpse = RecentPatterns
