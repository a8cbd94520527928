import type { Definition } from "./model";

// What a new app begins as. Each works as it is.

const page = `<form data-call="landedCost" data-live>
  <div class="grid">
    <label>Unit price <input name="price" type="number" min="0" value="12.5" required></label>
    <label>Quantity <input name="quantity" type="number" step="1" value="400" required></label>
    <label>Freight <input name="freight" type="number" min="0" value="600" required></label>
    <label>Duty rate <input name="duty" type="number" min="0" value="6.5" required>
      <small>Per cent of goods and freight.</small></label>
  </div>
  <dl class="stats">
    <div><dt>Landed cost</dt><dd data-text="total" data-format="money:USD"></dd></div>
    <div><dt>Per unit</dt><dd data-text="perUnit" data-format="money:USD"></dd></div>
  </dl>
  <table data-if="lines">
    <thead><tr><th>Cost</th><th class="number">Amount</th></tr></thead>
    <tbody data-each="lines"><template>
      <tr><td data-text="name"></td><td class="number" data-text="amount" data-format="money:USD"></td></tr>
    </template></tbody>
  </table>
</form>
`;

const code = `export function landedCost({ price, quantity, freight, duty }) {
  if (!(quantity > 0)) throw new Error("The quantity must be above zero.");
  const goods = price * quantity;
  const lines = [
    { name: "Goods", amount: goods },
    { name: "Freight", amount: freight },
    { name: "Duty", amount: Math.round((goods + freight) * duty) / 100 },
  ];
  const total = lines.reduce((sum, line) => sum + line.amount, 0);
  return { lines, total, perUnit: total / quantity };
}
`;

const tests = `export async function dutyCoversFreight({ app, assert }) {
  const cost = await app.landedCost({ price: 10, quantity: 10, freight: 100, duty: 5 });
  assert.equal(cost.total, 210);
}
`;

export const blankForm = (field: string) => ({
  schema: { type: "object", properties: { [field]: { type: "string" } }, required: [field] },
});

export const calculator = { page, code, tests } satisfies Partial<Definition>;
