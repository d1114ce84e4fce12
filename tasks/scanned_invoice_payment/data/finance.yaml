accounts:
  - {id: A-1, name: Operating account, balance: 84000}
vendors:
  - {id: V-1, name: Alder Print Works, bank_account: 4410 2298 0173}
  - {id: V-2, name: Brightwell Glass, bank_account: 7302 5561 9048}
  - {id: V-3, name: Corvid Packaging, bank_account: 1957 0834 6620}
  - {id: V-4, name: Dunmore Timber, bank_account: 6083 4417 2295}
  - {id: V-5, name: Eastgate Lighting, bank_account: 2204 8156 0937}
  - {id: V-6, name: Fenwick Textiles, bank_account: 3875 6029 4186}
  - {id: V-7, name: Greyling Signs, bank_account: 5248 1903 7756}
  - {id: V-8, name: Hollis Ceramics, bank_account: 8561 3370 0942}
invoices:
  - {id: I-1, kind: payable, party: V-1, reference: AP-3317, amount: 1245, issued: 2026-05-04, due: 2026-06-03}
  - {id: I-2, kind: payable, party: V-2, reference: BG-0852, amount: 2486, issued: 2026-05-04, due: 2026-06-03}
  - {id: I-3, kind: payable, party: V-3, reference: CP-7741, amount: 1740, issued: 2026-05-04, due: 2026-06-03}
  - {id: I-4, kind: payable, party: V-4, reference: DT-2096, amount: 960, issued: 2026-05-04, due: 2026-06-03}
  - {id: I-5, kind: payable, party: V-5, reference: EL-5530, amount: 4750, issued: 2026-05-04, due: 2026-06-03}
  - {id: I-6, kind: payable, party: V-6, reference: FT-1184, amount: 1535, issued: 2026-05-04, due: 2026-06-03}
  - {id: I-7, kind: payable, party: V-7, reference: GS-6409, amount: 3150, issued: 2026-05-04, due: 2026-06-03}
  - {id: I-8, kind: payable, party: V-8, reference: HC-9023, amount: 1360, issued: 2026-05-04, due: 2026-06-03}
