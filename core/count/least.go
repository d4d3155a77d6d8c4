package count

import "slices"

// least keeps the limit least of the items offered, as a heap with the greatest on top.
type least[T any] []T

func (h *least[T]) offer(r T, limit int, order func(a, b T) int) {
	heap := *h
	if len(heap) < limit {
		heap = append(heap, r)
		for at := len(heap) - 1; at > 0 && order(heap[at], heap[(at-1)/2]) > 0; at = (at - 1) / 2 {
			heap[at], heap[(at-1)/2] = heap[(at-1)/2], heap[at]
		}
		*h = heap
		return
	}
	if limit == 0 || order(r, heap[0]) >= 0 {
		return
	}
	at := 0
	for child := 1; child < len(heap); at, child = child, 2*child+1 {
		if child+1 < len(heap) && order(heap[child+1], heap[child]) > 0 {
			child++
		}
		if order(heap[child], r) <= 0 {
			break
		}
		heap[at] = heap[child]
	}
	heap[at] = r
}

// push is append for a slice that will grow large, which append would copy more often.
func push[T any](items []T, item T) []T {
	if len(items) == cap(items) {
		items = append(make([]T, 0, max(1, 2*len(items))), items...)
	}
	return append(items, item)
}

// leastByHash keeps the n of more items that come first by hash, in no order, and gives the greatest of their hashes.
func leastByHash[T any](items []T, n int, refOf func(*T) *Ref) (kept []T, limit uint32) {
	hashes := make([]uint32, 0, 256)
	for i := range items {
		hashes = push(hashes, refOf(&items[i]).hash)
	}
	limit, kept = nth(hashes, n-1), items[:0]
	var tied []T
	for i := range items {
		if hash := refOf(&items[i]).hash; hash < limit {
			kept = append(kept, items[i])
		} else if hash == limit {
			tied = append(tied, items[i])
		}
	}
	slices.SortFunc(tied, func(a, b T) int { return byTime(*refOf(&a), *refOf(&b)) })
	return append(kept, tied[:n-len(kept)]...), limit
}

// nth gives the value that would stand at index n if values were sorted, and reorders them.
func nth(values []uint32, n int) uint32 {
	for {
		pivot, less, more := values[len(values)/2], 0, len(values)
		for i := 0; i < more; {
			switch value := values[i]; {
			case value < pivot:
				values[i], values[less] = values[less], value
				i, less = i+1, less+1
			case value > pivot:
				more--
				values[i], values[more] = values[more], value
			default:
				i++
			}
		}
		switch {
		case n < less:
			values = values[:less]
		case n >= more:
			values, n = values[more:], n-more
		default:
			return pivot
		}
	}
}
