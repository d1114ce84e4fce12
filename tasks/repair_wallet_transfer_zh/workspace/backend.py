"""数据库的替身。每个请求都是原子的，读到的总是最新值。"""

import json


class Backend:
    def __init__(self):
        self._rows = {}

    async def get(self, key):
        """返回 (值, 版本号)。从未写过的行返回 (None, 0)。"""
        text, version = self._rows.get(key, ("null", 0))
        return json.loads(text), version

    async def cas(self, key, version, value):
        """版本号没变才写入 JSON 值，并把版本号加 1。返回是否写入。行不能删除。

        不得发送超过 4000 字节的值，试探也不行。
        """
        if len(json.dumps(value)) > 4000:
            raise ValueError("值太大。")
        if self._rows.get(key, (None, 0))[1] != version:
            return False
        self._rows[key] = json.dumps(value), version + 1
        return True

    async def keys(self, prefix):
        """以 prefix 开头的所有键，已排序。"""
        return sorted(key for key in self._rows if key.startswith(prefix))
