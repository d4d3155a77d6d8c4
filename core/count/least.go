package count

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
