me: zhouming@qingjian.example
