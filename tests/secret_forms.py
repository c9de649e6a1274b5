"""Made-up secrets in the forms in which people write them, and text that only looks like them. Model-written.

In a form, `@@` stands for the secret. Values are put together at run time, so that no scanner takes them for leaks.
"""

import random
import string


def made_up(length, letters=string.ascii_letters + string.digits, seed=1):
    return "".join(random.Random(seed).choices(letters, k=length))


RANDOM = made_up(36)
HEX = made_up(32, "0123456789abcdef")
BASE64 = made_up(20, seed=2) + "/" + made_up(10, seed=3) + "+" + made_up(11, seed=4) + "="
UUID = "-".join(made_up(length, "0123456789abcdef", length) for length in (8, 4, 4, 4, 12))
MIXED = "hunter" + "2Blue"
SYMBOLS = "Tr0ub" + "4dor&3!x"
AWKWARD = "p@ss(w0rd" + "#$;,x%^*<z"
WORD = "sword" + "fish"
PHRASE = "correct horse" + " battery staple"
UNICODE = "Pässwört" + "-连接9"

TOKENS = [RANDOM, HEX, BASE64, UUID]
ONE_WORD = [RANDOM, HEX, MIXED, SYMBOLS, UNICODE]
UNQUOTED = [*ONE_WORD, WORD]
ANYTHING = [*UNQUOTED, BASE64, AWKWARD, PHRASE]


def _forms(values, text):
    return [(form.replace("⏎", "\n"), values) for form in text.strip("\n").split("\n")]


FORMS = [
    *_forms(
        ANYTHING,
        r"""
DB_PASSWORD=@@
DB_PASS=@@⏎DB_HOST=db
export PGPASSWORD='@@'
SMTP_PASSWORD_PROD="@@"
JWT_SECRET=@@ # rotate this
     3→REDIS_PASSWORD=@@
.env:4:MAIL_PASSWORD=@@
+ADMIN_PWD=@@
SECRET_KEY_BASE=@@
STRIPE_KEY=@@
  password: @@
  - POSTGRES_PASSWORD=@@
  - "MYSQL_ROOT_PASSWORD=@@"
passphrase: '@@'
password: |⏎  @@⏎user: ada
- name: DB_PASSWORD⏎  value: "@@"
- name: DB_PASSWORD⏎  value: @@
[client]⏎password = @@
spring.datasource.password=@@
{"user": "ada", "password": "@@"}
{"clientSecret":"@@","id":3}
{\"db_pass\": \"@@\"}
{"name": "API_TOKEN", "value": "@@"}
<add key="ApiKey" value="@@" />
<user name="ada" password="@@"/>
<password><![CDATA[@@]]></password>
password = "@@"
password: str = "@@"
const apiKey = `@@`;
const API_SECRET: &str = "@@";
char password[] = "@@";
var dbPassword string = "@@"
secret := "@@"
'password' => '@@',
$db_password = '@@';
define('DB_PASSWORD', '@@');
#define WIFI_PASSWORD "@@"
connect(host="db", passwd="@@")
os.environ["API_KEY"] = "@@"
os.getenv("SECRET_KEY", "@@")
process.env.SESSION_SECRET || '@@'
source.setPassword("@@");
app.secret_key = b'@@'
if password == "@@":
requests.get(url, auth=("ada", "@@"))
smtp.login("ada@example.com", "@@")
DriverManager.getConnection(url, "root", "@@")
["psql", "--password", "@@"]
CREATE USER ada WITH PASSWORD '@@';
ALTER USER 'ada'@'%' IDENTIFIED BY '@@';
mysql -u root -p'@@' blog
sshpass -p '@@' ssh ada@host
curl -s -u 'ada:@@' https://example.invalid
tool --password "@@" --verbose
echo '@@' | sudo -S ls
echo "ada:@@" | chpasswd
echo "@@" | docker login -u ada --password-stdin
ConvertTo-SecureString "@@" -AsPlainText
gh secret set DEPLOY --body "@@"
The password is "@@".
psk="@@"
""",
    ),
    *_forms(
        UNQUOTED,
        r"""
<password>@@</password>
<wsse:Password Type="text">@@</wsse:Password>
<property name="db.password">@@</property>
<name>fs.secret.key</name>⏎<value>@@</value>
PGPASSWORD=@@ psql -h db
docker run -e MYSQL_PASSWORD=@@ mysql
ENV DB_PASSWORD @@
password: ${DB_PASSWORD:-@@}
Server=db;User Id=sa;Password=@@;Encrypt=true
host=db user=ada password=@@ dbname=blog
"HOST=db\nDB_PASSWORD=@@\nPORT=1"
machine example.invalid login ada password @@
requirepass @@
db:5432:blog:ada:@@
postgres://ada:@@@db:5432/blog
redis://:@@@cache:6379
ada:@@@tcp(db:3306)/blog
mysqldump -h db -u ada -p@@ blog
tool --password=@@ run
tool --db-password @@ run
curl --user ada:@@ https://example.invalid
curl -X POST \⏎  -H "Accept: text/plain" \⏎  -u ada:@@ https://example.invalid
redis-cli -h cache -a @@ ping
docker login -u ada -p @@ registry.invalid
mongosh -u ada -p @@
sqlcmd -S db -U sa -P @@
ldapsearch -x -D cn=admin -w @@
smbclient //host/share -U ada%@@
htpasswd -bc .htpasswd ada @@
openssl pkcs12 -export -passout pass:@@
keytool -list -storepass @@
unzip -P @@ a.zip
sqlplus scott/@@@orcl
kubectl create secret generic db --from-literal=password=@@
my password is @@
The password for the staging database is @@, thanks
**Password:** `@@`
Username: ada⏎Password: @@
MARIADB_ROOT_PASSWORD: @@
GF_SECURITY_ADMIN_PASSWORD = @@
ansible_become_pass: @@
set DB_PASSWORD=@@
$env:DB_PASSWORD = "@@"
setenv MAIL_PASS @@
variable "db_password" {⏎  default = "@@"⏎}
master_password = "@@"
storePassword '@@'
storePassword=@@
'PASSWORD': '@@',
auth: { user: 'ada', pass: '@@' }
<Password>@@</Password>
<input type="password" value="@@">
<add name="Db" connectionString="Data Source=x;Uid=sa;Pwd=@@" />
private static final String DB_PASS = "@@";
let password = "@@".to_string();
val keystorePassword = "@@"
props.put("sasl.password", "@@");
bcrypt.hashpw(b"@@", salt)
User.create!(email: "a@b.c", password: "@@")
:password => "@@"
curl -d "username=ada&password=@@" https://a.invalid/login
curl --data '{"password":"@@"}' https://a.invalid
wget --http-password=@@ https://a.invalid
mysqladmin -u root password @@
mysql --user=root --password=@@
psql "host=db password=@@"
amqp://guest:@@@mq:5672/
mongodb+srv://app:@@@c0.a.invalid/db
jdbc:mysql://db/app?user=a&password=@@
helm install db chart --set auth.rootPassword=@@
az sql server create --admin-password @@ --name a
aws rds create-db-instance --master-user-password @@
java -Djavax.net.ssl.keyStorePassword=@@ -jar a.jar
gpg --batch --passphrase @@ -d a.gpg
net use Z: \\srv\share /user:ada @@
http -a ada:@@ a.invalid
mount -t cifs //a/b /mnt -o username=ada,password=@@
wpa_passphrase=@@
CREATE ROLE app LOGIN PASSWORD '@@';
The wifi password is @@
pw: @@
Temporary password: @@
user ada, password "@@"
login: ada / password: @@
WORDPRESS_DB_PASSWORD=@@
RABBITMQ_DEFAULT_PASS: "@@"
declare -x LDAP_BIND_PW="@@"
Environment="DB_PASSWORD=@@"
ARG NPM_PASS=@@
adminPassword: @@  # change me
db.pass=@@
  "passwd" : "@@"
{'username': 'bob', 'password': '@@'}
password='@@', database='x')
<entry key="password">@@</entry>
<server><id>a</id><password>@@</password></server>
<db pass="@@"/>
string pwd = "@@";
const PASSWORD = '@@'
self._password = "@@"
config.password = @"@@";
Password: "@@",
local password = "@@"
my $pass = '@@';
@password = "@@"
new PDO($dsn, 'root', '@@');
mysqli_connect("localhost", "root", "@@", "db");
ssh.connect(host, username="pi", password="@@")
Redis(host="a", password='@@')
WiFi.begin("home", "@@");
ftp://bob:@@@files.invalid/
DATABASE_URL="mysql://root:@@@127.0.0.1:3306/app"
http_proxy=http://bob:@@@proxy:3128
sudo mysql -uroot -p@@ -e "show databases"
docker exec db mysql -u app -p"@@"
curl -k -u elastic:@@ https://localhost:9200
wget --user bob --password @@ a.invalid
svn co --username bob --password '@@' a
influx -username a -password @@
twine upload -u bob -p @@ dist/*
oc login -u dev -p @@
ansible-playbook a.yml -e "ansible_password=@@"
terraform apply -var="db_password=@@"
useradd -p @@ bob
xfreerdp /u:bob /p:@@ /v:host
SET PASSWORD = '@@';
db.createUser({user: "a", pwd: "@@"})
the root password is: @@
Password for bob is @@
admin pw is @@
- Password: `@@`
user: bob, pass: @@
The passphrase I used was "@@"
""",
    ),
    *_forms(
        ONE_WORD,
        r"""
log in as ada with password @@ and look
I changed the admin password to @@ yesterday
Use @@ as the password.
the creds are ada:@@
| Password | @@ |
| user | password |⏎|---|---|⏎| ada | @@ |
name,password,role⏎ada,@@,admin
pass: @@
nmcli dev wifi connect Home password @@
cy.get('#password').type('@@')
await page.fill('input[name=password]', '@@');
INSERT INTO users (name, password) VALUES ('ada', '@@');
AUTH @@
[Note] A temporary password is generated for root@localhost: @@
enable secret @@
Try logging in with the password @@.
""",
    ),
    *_forms(
        TOKENS,
        r"""
key: @@
"auth": "@@"
aws_secret_access_key = @@
aws configure set aws_secret_access_key @@
//registry.invalid/:_authToken=@@
"api_keys": ["@@"]
PrivateKey = @@
AccountName=a;AccountKey=@@;EndpointSuffix=b
-H 'Authorization: Bearer @@'
Authorization: Basic @@
Authorization: @@
headers = {"Authorization": "Token @@"}
curl -H "X-Api-Key: @@" https://example.invalid
PRIVATE-TOKEN: @@
Ocp-Apim-Subscription-Key: @@
Cookie: theme=dark; sid=@@; lang=en
Set-Cookie: _app=@@; Path=/; HttpOnly
curl -b 'session=@@' https://example.invalid
https://example.invalid/v1?api_key=@@&page=2
https://example.invalid/v1?a=1&access_token=@@
https://example.invalid/blob?sv=2&sig=@@
https://oauth2:@@@example.invalid/a.git
tool --token @@
tool --api-key=@@
vault login @@
Here is my API key: @@
my token is @@.
The secret is `@@`
Use this key @@ for now
OPENWEATHER_APPID_KEY=@@
NEXTAUTH_SECRET=@@
DD_API_KEY=@@ ./run
client-certificate: a⏎    token: @@
oauth_token: @@
"refresh_token":"@@"
apiKey: '@@',
new OpenAI({ apiKey: "@@" })
stripe.api_key = "@@"
Client("AC123", auth_token="@@")
jwt.sign(payload, "@@")
<apiKey>@@</apiKey>
<string name="maps_key">@@</string>
<meta name="csrf-token" content="@@">
x-goog-api-key: @@
X-Auth-Token: @@
Proxy-Authorization: Basic @@
req.Header.Set("Authorization", "Bearer @@")
document.cookie = "session=@@; path=/"
cookies={"sessionid": "@@"}
https://a.invalid/map?key=@@
https://a.invalid/cb#access_token=@@&x=1
https://b.s3.invalid/o?X-Amz-Signature=@@
git clone https://x-access-token:@@@a.invalid/r.git
npm config set //r.invalid/:_authToken @@
heroku config:set SECRET_TOKEN=@@
ngrok config add-authtoken @@
kubeadm join 10.0.0.1:6443 --token @@
Root Token: @@
Unseal Key 1: @@
Your new API key is:⏎⏎    @@
here's the token @@
MAPBOX_ACCESS_TOKEN=@@
SUPABASE_SERVICE_ROLE_KEY=@@
ENCRYPTION_KEY = '@@'
COOKIE_SIGNING_KEY: @@
license_key: @@
webhook-secret: "@@"
  tls.key: @@
"SecretAccessKey": "@@",
"SessionToken": "@@"
"bearerToken":"@@"
consumer_key="@@"
let apiKey: String = "@@"
const KEY = "@@";
openai.api_key = '@@'
Fernet(b"@@")
<token>@@</token>
<meta-data android:name="com.google.API_KEY" android:value="@@"/>
> authorization: bearer @@
api-key: @@
X-Vault-Token: @@
X-CSRFToken: @@
-H "Cookie: connect.sid=@@"
< set-cookie: remember_me=@@; Secure
https://a.invalid/data?appid=@@
https://a.invalid/x?client_id=1&client_secret=@@
wss://a.invalid/ws?token=@@
https://a.invalid/reset?auth=@@
docker swarm join --token @@ 10.0.0.1:2377
gitlab-runner register --registration-token @@
fly secrets set MASTER_KEY=@@
The API key for production is @@
token -> @@
Generated secret: @@
Use the following token to authenticate: @@
My OpenAI key's @@
""",
    ),
    *_forms([RANDOM, HEX], "https://@@@example.invalid/a.git\nhttps://discord.com/api/webhooks/123/@@"),
    *_forms(["482" + "913"], 'password: @@\n{"pin": @@}\nDB_PASS=@@\nthe passcode is @@'),
    *[
        ("see @@ here", [prefix + RANDOM])
        for prefix in (
            *("sk-" + "proj-", "gh" + "p_", "github" + "_pat_", "xox" + "b-1234-", "AI" + "za", "sk_" + "live_"),
            *("hf" + "_", "gl" + "pat-", "hv" + "s.", "ey" + "JhbGciOiJIUzI1NiJ9.ey" + "JzdWIiOiIxMjM0In0."),
        )
    ],
]

HARMLESS = r"""
password = input()
password = input("Password: ")
password = getpass.getpass("Enter your password: ")
password = request.form["password"]
self.password = password
    token = refreshed
token = get_access_token_v2_from_env()
api_key = settings.oauth2_api_key_value
const token = await fetchToken();
secret = os.environ["APP_SECRET"]
API_KEY = os.getenv("API_KEY")
connect(user=user, password=password)
{ password: newPassword, token: token }
password: str
password: Optional[str] = None
def login(user: str, password: SecretStr) -> Token:
apiKey?: string;
token := r.Header.Get("X-Token")
url = "https://a.invalid/?token=" + token + "&page=2"
password = "${DB_PASSWORD}"
DB_PASSWORD=$PASSWORD
TOKEN=$(cat token.txt)
GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}
API_KEY=<your-key>
API_KEY=your-api-key-here
PASSWORD=
PASSWORD_FILE=/run/secrets/db
PWD=/home/ada/code
token_url: https://example.invalid/oauth2/token
token_type: "Bearer"
max_tokens: 4096
max_token = 1000000000000000000
"input_tokens": 123456789
password_min_length = 12
password_hash = "5f4dcc3b5aa765d61d8327deb882cf99"
commit 9f86d081884c7d659a2feaa0c55ad015a3bf4f1b
cache_key=9f86d081884c7d659a2feaa0c55ad015
Cache restored with key: setup-linux-9f86d081884c7d659a2feaa0c55ad015
public_key: 9f86d081884c7d659a2feaa0c55ad015
<li key={item.id}>
{"key": "Enter"}
sorted(rows, key=len)
primary_key=True
--- PASS: TestLogin2 (0.00s)
12 passed, pass: 12
persist-credentials: false
"password": "Password is required"
password: The user's password, in plain text.
The password is incorrect.
The password is stored in the keychain, and the token is valid for 3600s.
Pass the token to the client.
The key is `session_id`.
Authorization: Bearer $TOKEN
Authorization: Bearer <token>
Use Bearer authentication.
postgres://ada:$PASSWORD@db http://localhost:3000/a@b
ssh://git@example.invalid:22/a.git
mkdir -p build && mysql -u root -p blog
docker run -u 1000:1000 -p 8080:80 image
Set-Cookie: theme=dark; Path=/; Max-Age=360000
task-runner-0123456789abcdefghijklmn
auth_test.go:93: token mismatch
password = hash_password(raw)
token = tokens[i]
const secret = config.get('secret');
key = f"{user}:{day}"
if not password:
password_confirmation: params[:password]
export TOKEN="$1"
token: Token::Ident(name),
"total_tokens": 48211
ssh-keygen -t ed25519 -f ~/.ssh/id_ed25519
Permission denied (publickey,password).
password authentication failed for user "ada"
FATAL: invalid token: signature expired
Unexpected token: '}' at line 3
KeyError: 'user_id'
integrity sha512-9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08
secretName: tls-cert
secretKeyRef:
key: database-url
password = models.CharField(max_length=128)
password VARCHAR(255) NOT NULL,
<input type="password" name="password" />
id-token: write
The secret is to keep functions small.
The token is JWT-encoded.
keywords = ["cli", "tui"]
monkey: banana123
passenger_count = 1234
bypass=enabled2
apiKey: process.env.API_KEY!,
password = args.password
secret = secrets.token_hex(32)
const key = Object.keys(map)[0];
token = None
pass
password_field.send_keys(password)
key: ${{ runner.os }}-node-${{ hashFiles('**/package-lock.json') }}
SECRET_KEY = env("SECRET_KEY")
echo "Password: $PASSWORD"
tokens: 15234
Key: Ctrl+Shift+P
passwordMinLength: 8
The password must be at least 12 characters.
Reset your password at https://a.invalid/reset
key = "user_settings"
token.type === "Identifier"
git commit -m "fix: token refresh on 401"
SHA256:nThbg6kXUpJWGl7E1IGOCspRomTxdCARLviKw6E5SY8
ETag: "33a64df551425fcc55e4d42a148795d9f25f89d4"
PasswordAuthentication no
password: z.string().min(8),
secret: true
ssh -i key.pem ubuntu@10.0.0.1
api_key: Optional[str] = Field(default=None)
Tests: 3 passed, 1 failed
""".strip("\n").split("\n")
