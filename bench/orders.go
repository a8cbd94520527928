package main

import (
	"bytes"
	"fmt"
	"time"
)

var columns = []struct{ name, kind string }{
	{"shop", "text"}, {"order_no", "text"}, {"customer", "text"}, {"sku", "text"}, {"quantity", "integer"},
	{"amount", "decimal"}, {"paid", "boolean"}, {"status", "select"}, {"ordered", "date"}, {"note", "text"},
}

// order is the nth row. Its key is the shop and the order number, and keys come in no order.
func order(n int) []any {
	mixed := n * 2654435761 % 4294967291
	return []any{
		fmt.Sprint("shop-", n%12), fmt.Sprintf("A%010d", mixed), fmt.Sprint("Customer ", mixed%90000), fmt.Sprint("SKU-", mixed%5000), 1 + mixed%9,
		fmt.Sprintf("%d.%02d", mixed%2000, n%100), mixed%3 > 0, []string{"new", "paid", "shipped", "returned", "closed"}[mixed%5],
		time.Date(2025, 1, 1+mixed%700, 0, 0, 0, 0, time.UTC).Format(time.DateOnly), fmt.Sprint("Leave it at gate ", mixed%40),
	}
}

func (s *server) newOrders() string {
	var declared []object
	for _, c := range columns {
		declared = append(declared, object{"name": c.name, "type": c.kind})
	}
	return s.call("table.create", object{"parent": s.space, "name": "Orders", "columns": declared, "key": []string{"shop", "order_no"}}).Get("id").Str
}

func orderObject(n int) []byte {
	row := object{}
	for i, value := range order(n) {
		row[columns[i].name] = value
	}
	return encode(row)
}

// ordersJSON is a list of count rows.
func ordersJSON(count int) []byte {
	rows := make([][]byte, count)
	for n := range rows {
		rows[n] = orderObject(n)
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(rows, []byte(",")))
}

// upsert times one request that writes the rows into a new table.
func (s *server) upsert(rows []byte, count int) (table string, took time.Duration) {
	table = s.newOrders()
	body := fmt.Appendf(nil, `{"table": %q, "rows": %s}`, table, rows)
	took = timed(func() { expect(s.send("table.upsert", body).Get("inserted").Int(), count) })
	return table, took
}
