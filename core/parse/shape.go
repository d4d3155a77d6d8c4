package parse

import (
	"slices"
	"strings"

	"github.com/searchops-dev/searchops/core/logs"
)

// The roles as indices.
const (
	timeRole = iota
	messageRole
	serviceRole
	levelRole
	traceRole
	stackRole
	roleCount
)

var roles = [roleCount]logs.Role{logs.RoleTimestamp, logs.RoleMessage, logs.RoleService, logs.RoleLevel, logs.RoleTraceID, logs.RoleStack}

// vague holds names that play a role in some layouts and are ordinary attributes
// in others. They play it only in a file whose records mostly have them, or,
// for the message, where nothing else would.
var vague = []string{"name", "source", "component", "logger", "s", "t", "date", "event", "line", "content", "text", "body", "priority", "error", "start_time", "created_at"}

// carriers are the message fields in which a shipper puts an application's whole line.
var carriers = []string{"log", "@message", "MESSAGE", "textPayload", "line"}

// shape is the fields of a line, and those among them that can play each role, best first.
type shape struct {
	paths   []string
	players []player
	// sure has a bit for each role with a player that is not vague, and vagueFor one for each vague name.
	sure     uint8
	vagueFor [roleCount]uint32
	// carrier is set when the message may be a whole line with a header of its own.
	carrier bool
	// runtime is set for a container runtime's wrapper, which has a record for
	// each line of an event. tag is the index of its mark for a split line, or -1.
	runtime bool
	tag     int
	request
	// implied is the level of a line that states none.
	implied uint8
	// bytesMessage is set when journald wrote the message as an array of bytes.
	bytesMessage bool
	usual        usual
}

type player struct {
	role, index int
	path        string
	vague       uint32
	used        bool
}

// shapeOf gives the shape for the NUL-terminated paths of a line.
func (p *Parser) shapeOf(names []byte) *shape {
	if sh := p.shapes[string(names)]; sh != nil {
		return sh
	}
	if p.shapeBytes += len(names); p.shapeBytes > maxShapeBytes {
		clear(p.shapes)
		p.skeletons, p.shapeBytes = skeletons{}, 0
	}
	key := string(names)
	sh := &shape{paths: strings.Split(key, "\x00")}
	sh.paths = sh.paths[:len(sh.paths)-1]
	var candidates [roleCount][]string
	for i, path := range sh.paths {
		path = strings.TrimPrefix(path, "_source.") // a search hit
		sh.paths[i] = path
		for role, plays := range p.rolesOf(path) {
			// In PostgreSQL's log, the application is the client.
			if plays && (path != "application_name" || !slices.Contains(sh.paths, "error_severity")) && !slices.Contains(candidates[role], path) {
				candidates[role] = append(candidates[role], path)
			}
		}
	}
	for role, paths := range candidates {
		named := p.profile[roles[role]] != ""
		if len(paths) > 1 {
			paths = Players(roles[role], paths)
		}
		for _, path := range paths {
			pl := player{role: role, index: slices.Index(sh.paths, path), path: path}
			if bit := slices.Index(vague, path); bit >= 0 && !named {
				pl.vague = 1 << bit
			} else {
				sh.sure |= 1 << role
			}
			sh.players, sh.vagueFor[role] = append(sh.players, pl), sh.vagueFor[role]|pl.vague
		}
	}
	sh.recognise()
	p.shapes[key] = sh
	return sh
}

// rolesOf says which roles a path can play, and notes that the path exists.
func (p *Parser) rolesOf(path string) [roleCount]bool {
	plays, known := p.paths[path]
	if known {
		return plays
	}
	for i, role := range roles {
		if named := p.profile[role]; named != "" {
			plays[i] = path == named
		} else { // a logger's class says less about the service than the file's name does
			plays[i] = len(Players(role, []string{path})) > 0 && !strings.EqualFold(strings.ReplaceAll(path, "_", ""), "loggerName")
		}
	}
	if len(p.paths) < maxPaths {
		path = strings.Clone(path)
		p.paths[path], p.newPaths = plays, append(p.newPaths, path)
	}
	return plays
}

// recognise marks the layouts that need more than their roles.
func (sh *shape) recognise() {
	has := func(path string) bool { return slices.Contains(sh.paths, path) }
	sh.tag, sh.request = max(slices.Index(sh.paths, "_p"), slices.Index(sh.paths, "logtag")), requestIn(sh.paths)
	noLevel := sh.sure&(1<<levelRole) == 0
	if has("@t") && noLevel { // Serilog leaves out "Information"
		sh.implied = infoRank
	}
	best := slices.IndexFunc(sh.players, func(pl player) bool { return pl.role == messageRole })
	if best < 0 {
		return
	}
	at, message := sh.players[best].index, sh.players[best].path
	sh.carrier = slices.Contains(carriers, message)
	sh.runtime = has("stream") && noLevel && (message == "log" || sh.tag >= 0) || message == "MESSAGE" && has("_STREAM_ID")
	sh.bytesMessage = message == "MESSAGE" && at+1 < len(sh.paths) && sh.paths[at+1] == message
}
