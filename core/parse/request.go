package parse

import "slices"

// The fields of an access log that is written as JSON or logfmt.
var (
	statusFields = []string{"status", "status_code", "statusCode", "response_code", "http.response.status_code", "http.status_code", "httpRequest.status", "DownstreamStatus", "elb_status_code"}
	methodFields = []string{"method", "request_method", "http.request.method", "http.method", "httpRequest.requestMethod", "RequestMethod"}
	pathFields   = []string{"request", "path", "uri", "request_uri", "url", "url.path", "http.url", "httpRequest.requestUrl", "RequestPath"}
)

// request holds the indices of an access log's fields in a shape, or -1.
type request struct{ status, method, path int }

func requestIn(paths []string) request {
	first := func(names []string) int {
		return slices.IndexFunc(paths, func(path string) bool { return slices.Contains(names, path) })
	}
	return request{first(statusFields), first(methodFields), first(pathFields)}
}

// describeRequest gives a record that has no message the one that it would have in
// a text access log. A 5xx is an error even if the server logs every request as info.
func (r *Record) describeRequest(l *layer) {
	at := l.shape.request
	if at.status < 0 || at.path < 0 {
		return
	}
	status, target := r.bytesOf(l, at.status), r.bytesOf(l, at.path)
	if statusRank(status) == 0 {
		return
	}
	if at.method >= 0 && !isUpper(peek(target, 0)) { // nginx's "request" has the method already
		target = r.keep(r.bytesOf(l, at.method), []byte(" "), target)
	}
	r.Message = r.keep([]byte(`"`), target, []byte(`" `), status)
	if r.Level > 0 && statusRank(status) == errorRank {
		r.Level = max(r.Level, errorRank)
	}
}
