suppliers:
  - {id: S-1, name: Norden Industrial, lead_days: 10}
items:
  - {id: IT-1, name: Gloves, on_hand: 60, reorder_point: 50, min_order: 80, unit_cost: 3, supplier: S-1, notes: 'Nitrile, in pairs. Bay A1. Lots 88 and 91, use by 10 April 2028.'}
  - {id: IT-2, name: Filters, on_hand: 54, reorder_point: 25, min_order: 30, unit_cost: 18, supplier: S-1, notes: Bay A4. Keep them in their bags.}
  - {id: IT-3, name: Drive belts, on_hand: 38, reorder_point: 20, min_order: 25, unit_cost: 42, supplier: S-1, notes: 'Bay B2. Lot 1206, use by 30 June 2030.'}
  - {id: IT-4, name: Bearings, on_hand: 59, reorder_point: 40, min_order: 50, unit_cost: 11, supplier: S-1, notes: Bay B3. Sealed on both sides.}
  - {id: IT-5, name: Grease, on_hand: 37, reorder_point: 35, min_order: 24, unit_cost: 7, supplier: S-1, notes: 'Food grade, so never issued past its date. Bay C1. Lot 417 (26 tins), use by 4 October 2026. Other lots, use by 31 May 2027.'}
  - {id: IT-6, name: Fuses, on_hand: 95, reorder_point: 60, min_order: 100, unit_cost: 1, supplier: S-1, notes: 'Drawer D2. Ceramic, 10 A.'}
orders:
  - {id: PO-1, item: IT-1, supplier: S-1, quantity: 80, unit_cost: 3, placed: 2026-09-22, expected: 2026-10-02, status: shipped, notes: Unloaded and shelved on the morning of 2 October. The delivery note is with the office.}
  - {id: PO-2, item: IT-5, supplier: S-1, quantity: 24, unit_cost: 7, placed: 2026-09-25, expected: 2026-10-05, status: shipped}
